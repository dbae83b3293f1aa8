"""The Python interface: DataFrames in; DataFrames and Plotly figures out."""

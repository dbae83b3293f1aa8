// The player as a component of the app, where Python answers its requests.

export default function ({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".player");
  // A request that a newer one has overtaken is answered with nothing.
  if (data) (root.player ??= new Player(root)).receive(unpacked(data), setTriggerValue);
  return () => {
    if (root.isConnected) return; // Streamlit also calls this when two answers come close together
    root.player?.close();
    delete root.player;
  };
}

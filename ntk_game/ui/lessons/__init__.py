"""The pages whose words come from text files."""

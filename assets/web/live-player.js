// The player as a component of the app, where Python answers its requests.

export default function ({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".player");
  // A request that a newer one has overtaken is answered with nothing.
  if (data) (root.player ??= new Player(root)).receive(unpacked(data), setTriggerValue);
  return () => {
    root.player?.close();
    delete root.player;
  };
}

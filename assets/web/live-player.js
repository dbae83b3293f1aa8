// The player as a component of the app, where Python answers its requests.

export default function ({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".player");
  const player = (root.player ??= new Player(root));
  player.receive(unpacked(data), setTriggerValue);
  return () => {
    player.close();
    delete root.player;
  };
}

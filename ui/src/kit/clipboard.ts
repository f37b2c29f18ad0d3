/** Must be called while a key or click is being handled. The text itself may arrive later. */
export function copyText(text: Promise<string>): Promise<void> {
  const blob = text.then((arrived) => new Blob([arrived], { type: "text/plain" }));
  return navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })]);
}

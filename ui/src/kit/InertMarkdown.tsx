import Markdown, { type Components } from "react-markdown";

const inert: Components = {
  a: ({ href, children }) => <u title={href}>{children}</u>,
  img: ({ alt }) => <em>{alt}</em>,
};

/** For someone else's text. Its HTML stays text, its links lead nowhere and its pictures are not fetched. */
export function InertMarkdown({ text }: { text: string }) {
  return (
    <div className="markdown">
      <Markdown components={inert}>{text}</Markdown>
    </div>
  );
}

import { type ReactElement, useState } from "react";
import Markdown from "react-markdown";
import gfm from "remark-gfm";
import type { ChannelView, MessageView } from "../view.ts";
import { Blocks } from "./blocks.tsx";
import { Dialog } from "./dialog.tsx";

const EMOJI: Record<string, string> = { eyes: "👀", white_check_mark: "✅", pushpin: "📌" };

/** On a phone a row is a stack of cells, each after its column's name. */
function labelCells(root: HTMLElement | null): void {
  for (const cell of root?.querySelectorAll("td") ?? []) {
    cell.dataset.column = cell.closest("table")?.rows[0]?.cells[cell.cellIndex]?.textContent ?? "";
  }
}

function Attachment({ id, name, title }: { id: string; name: string; title?: string }): ReactElement {
  const [content, setContent] = useState<string>();
  if (name.endsWith(".png")) return <img className="chart" src={`files/${id}`} alt={title ?? name} />;
  return (
    <>
      <button
        type="button"
        className="file"
        onClick={async () => setContent(await (await fetch(`files/${id}`)).text())}
      >
        <b>📄 {title ?? name}</b>
        <small>{name}</small>
      </button>
      {content !== undefined && (
        <Dialog title={name} wide onClose={() => setContent(undefined)}>
          <div className="document" ref={labelCells}>
            {name.endsWith(".md") ? <Markdown remarkPlugins={[gfm]}>{content}</Markdown> : <pre>{content}</pre>}
          </div>
        </Dialog>
      )}
    </>
  );
}

interface Props {
  channel: ChannelView;
  message: MessageView;
  /** Follows another from the same author, so needs no heading. */
  continues: boolean;
  openThread?(): void;
}

export function Message({ channel, message, continues, openThread }: Props): ReactElement {
  const { ts, text, blocks, files = [], reactions = [], ephemeral } = message;
  const isYou = message.bot_id === undefined && !ephemeral;
  const pinned = channel.pins.includes(ts);
  const replies = channel.messages.filter(({ thread_ts }) => thread_ts === ts).length;
  const time = new Date(Number(ts) * 1000).toLocaleTimeString([], { timeStyle: "short" });

  return (
    <article id={openThread && `m${ts}`} className={pinned ? "pinned" : ephemeral ? "ephemeral" : ""}>
      <div className={continues ? "" : isYou ? "avatar you" : "avatar"}>{!continues && (isYou ? "O" : "S")}</div>
      <div>
        {!continues && (
          <header>
            <b>{isYou ? "on-call (you)" : "Sitrep"}</b> {!isYou && <span className="badge">APP</span>}{" "}
            <small>{time}</small>
            <small>{pinned ? " · 📌 Pinned" : ephemeral && " · Only visible to you"}</small>
          </header>
        )}
        {(blocks || text) && (
          <Blocks
            blocks={blocks ?? [{ type: "section", text: { type: "mrkdwn", text } }]}
            channel={channel.id}
            ts={ts}
          />
        )}
        {files.map((file) => (
          <Attachment key={file.id} {...file} />
        ))}
        {reactions.map(({ name }) => (
          <span key={name} className="reaction">
            {EMOJI[name] ?? `:${name}:`} 1
          </span>
        ))}
        {openThread && !ephemeral && (
          <button type="button" className={replies > 0 ? "replies" : "reply"} onClick={openThread}>
            {replies > 0 ? `${replies} ${replies === 1 ? "reply" : "replies"}` : "Reply in thread"}
          </button>
        )}
      </div>
    </article>
  );
}

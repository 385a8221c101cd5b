import { context, header, message, section } from "./kit.ts";
import { type Presenters, post } from "./post.ts";

export const postmortemPresenters: Presenters = {
  postmortem_written: ({ revision, summary, path }, { id, title }) => [
    post(
      `postmortem-${revision}`,
      message(`Postmortem: ${title}`, [
        header(`Postmortem: ${title}`),
        section(summary),
        context("The whole document follows as a Markdown file. Each sentence cites the incident's record."),
      ]),
    ),
    { kind: "file", key: `postmortem-file-${revision}`, name: `${id}-postmortem.md`, title: "Postmortem", path },
  ],
};

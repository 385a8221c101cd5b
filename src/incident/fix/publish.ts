import { truncate } from "../../lib/text.ts";
import type { Proposal } from "../actions/proposal.ts";
import { fillIn, shellWord } from "./commands.ts";
import { type KeptBranch, verdictOf } from "./events.ts";
import { subjectOf } from "./report.ts";
import type { Fix } from "./state.ts";

export interface PullRequestCommands {
  open: string;
  close: string;
}

/** Names the commit, so that what is pushed is what was reported. It never forces. */
export function publication(fix: Fix, kept: KeptBranch, pullRequest?: PullRequestCommands): Proposal {
  const { gitPath, branch, commitId, remote } = kept;
  const inRepository = (...commands: string[]): string =>
    [`export GIT_DIR=${shellWord(gitPath)}`, ...commands].join(" && ");
  const push = `git push origin ${commitId}:${shellWord(`refs/heads/${branch}`)}`;
  const unpush = `git push origin --delete ${shellWord(branch)}`;
  const proof = fix.ledger.at(-1);
  const reasoning = `Fix ${fix.id} is ${verdictOf({ proven: proof?.proven === true })}. ${proof?.reason ?? ""}`;
  const warning = kept.baseIsUnpushed ? ` Commits of ${fix.ref} that the remote is not known to have go with it.` : "";
  const shared = {
    target: fix.service,
    reasoning: reasoning + warning,
    followUp: true,
  };
  if (!pullRequest) {
    return {
      ...shared,
      description: `Push fix ${fix.id} to ${remote} as ${branch}`,
      command: inRepository(push),
      inverse: { description: "Delete the branch", command: inRepository(unpush) },
    };
  }
  const values = {
    branch: [branch],
    base: [fix.ref.replace(/^origin\//, "")],
    title: [subjectOf(fix)],
    body: [`${truncate(fix.report?.fix ?? "", 400)} ${truncate(reasoning, 300)}`],
  };
  return {
    ...shared,
    description: `Push fix ${fix.id} to ${remote} as ${branch}, and open a pull request`,
    command: inRepository(push, fillIn(pullRequest.open, values)),
    inverse: {
      description: "Close the pull request and delete the branch",
      command: inRepository(fillIn(pullRequest.close, values), unpush),
    },
  };
}

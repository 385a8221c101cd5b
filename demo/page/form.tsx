import { type ReactElement, useContext, useState } from "react";
import type { Block, Modal } from "../slack/block-kit.ts";
import { Blocks, Names } from "./blocks.tsx";
import { Dialog } from "./dialog.tsx";
import { act } from "./server.ts";

type Input = Extract<Block, { type: "input" }>;

function Control({ block_id: name, element, optional }: Input): ReactElement {
  const { users } = useContext(Names);
  const shared = { name, id: name, required: !optional };
  const initial = (key: string): string | undefined => {
    const value: unknown = Object.entries(element).find(([field]) => field === key)?.[1];
    return typeof value === "object" && value && "value" in value
      ? String(value.value)
      : value
        ? String(value)
        : undefined;
  };
  const select = (choices: [string, string][], chosen?: string): ReactElement => (
    <select {...shared} defaultValue={chosen ?? ""}>
      {[["", "Choose…"], ...choices].map(([value, label]) => (
        <option key={value} value={value}>
          {label}
        </option>
      ))}
    </select>
  );

  switch (element.type) {
    case "static_select":
    case "radio_buttons":
    case "checkboxes":
      return select(
        element.options.map(({ value, text }) => [value, text.text]),
        initial("initial_option"),
      );
    case "users_select":
      return select(
        users.map((user) => [user.id, user.name]),
        initial("initial_user"),
      );
    case "datepicker":
      return <input {...shared} type="date" defaultValue={initial("initial_date")} />;
    default:
      return <textarea {...shared} rows={initial("multiline") ? 3 : 1} defaultValue={initial("initial_value")} />;
  }
}

/** The library keeps its inputs' values to itself, so a form uses the browser's own. */
export function Form({ modal }: { modal: Modal }): ReactElement {
  const [errors, setErrors] = useState<Record<string, string>>();
  const submit = async (data: FormData): Promise<void> =>
    setErrors(
      await act({
        kind: "submit",
        values: Object.fromEntries([...data].map(([name, value]) => [name, String(value)])),
      }),
    );

  return (
    <Dialog
      title={modal.title.text}
      submit={modal.submit?.text}
      onSubmit={submit}
      onClose={() => act({ kind: "dismiss" })}
    >
      {modal.blocks.map((block) =>
        block.type === "input" ? (
          <div className="field" key={block.block_id}>
            <label htmlFor={block.block_id}>
              {block.label.text} {block.optional && <small>(optional)</small>}
            </label>
            <Control {...block} />
            <small className={errors?.[block.block_id ?? ""] ? "error" : ""}>
              {errors?.[block.block_id ?? ""] ?? block.hint?.text}
            </small>
          </div>
        ) : (
          <Blocks key={JSON.stringify(block)} blocks={[block]} />
        ),
      )}
    </Dialog>
  );
}

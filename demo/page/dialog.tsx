import type { ReactElement, ReactNode } from "react";

interface Props {
  title: string;
  submit?: string;
  wide?: boolean;
  children: ReactNode;
  onSubmit?(values: FormData): void;
  onClose(): void;
}

export const Dialog = ({ title, submit, wide, children, onSubmit, onClose }: Props): ReactElement => (
  <dialog
    className={wide ? "wide" : ""}
    ref={(dialog) => void (dialog?.open === false && dialog.showModal())}
    onClose={onClose}
  >
    <form
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit?.(new FormData(event.currentTarget));
      }}
    >
      <h2>{title}</h2>
      <div className="dialog-body">{children}</div>
      <footer className="dialog-actions">
        <button type="button" onClick={onClose}>
          {submit ? "Cancel" : "Close"}
        </button>
        {submit && (
          <button type="submit" className="primary">
            {submit}
          </button>
        )}
      </footer>
    </form>
  </dialog>
);

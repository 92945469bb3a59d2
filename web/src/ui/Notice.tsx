import type { ComponentChildren } from "preact";
import { Icon } from "./Icon";

interface Props {
  tone: "info" | "warn" | "bad";
  title?: string;
  /** What follows it may be out of date, and so loses its green. */
  marksOld?: boolean;
  action?: ComponentChildren;
  children?: ComponentChildren;
}

export function Notice({ tone, title, marksOld, action, children }: Props) {
  return (
    <div
      class={`notice ${tone}${marksOld ? " marks-old" : ""}`}
      role={tone === "bad" ? "alert" : "note"}
    >
      <Icon name={tone === "info" ? "info" : "warning"} />
      <div class="notice-text">
        {title && <strong>{title}</strong>}
        {children && <div>{children}</div>}
      </div>
      {action}
    </div>
  );
}

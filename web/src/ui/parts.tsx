// Small pieces that every page uses.

import type { ComponentChildren } from "preact";
import { secondsSince } from "../api/clock";
import { ago } from "./format";

export type Tone = "neutral" | "info" | "good" | "warn" | "bad" | "anycast";

export function Badge({
  tone = "neutral",
  children,
}: {
  tone?: Tone;
  children: ComponentChildren;
}) {
  return <span class={`badge ${tone}`}>{children}</span>;
}

export function None() {
  return <span class="muted none">–</span>;
}

export function PopName({ name }: { name: string }) {
  return name ? <span class="pop-name">{name}</span> : <None />;
}

/** A second, quieter line under a value. */
export function Detail({ children }: { children: ComponentChildren }) {
  return children ? <span class="detail">{children}</span> : null;
}

export function Ago({ time }: { time: string }) {
  return (
    <time dateTime={time} title={new Date(time).toLocaleString()}>
      {ago(secondsSince(time))}
    </time>
  );
}

/** Pictures a figure that is also written beside it. */
export function Bar({ share, tone = "info" }: { share: number; tone?: Tone }) {
  return (
    <svg class={`bar ${tone}`} aria-hidden="true">
      <rect width={`${Math.min(share || 0, 1) * 100}%`} height="100%" />
    </svg>
  );
}

export function Stats({ children }: { children: ComponentChildren }) {
  return <dl class="stats">{children}</dl>;
}

interface StatProps {
  label: string;
  detail?: string;
  tone?: Tone;
  children: ComponentChildren;
}

export function Stat({ label, detail, tone, children }: StatProps) {
  return (
    <div class={`stat ${tone ?? ""}`}>
      <dt>{label}</dt>
      <dd>
        {children}
        <Detail>{detail}</Detail>
      </dd>
    </div>
  );
}

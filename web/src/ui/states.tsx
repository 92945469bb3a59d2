// What stands in for data that is on its way, failed to come, or does not exist.

import type { ComponentChildren } from "preact";
import { Notice } from "./Notice";
import type { Resource } from "./useResource";

export function Loading({ what }: { what: string }) {
  return (
    <div class="state" role="status">
      <span class="spinner" />
      <p class="muted">Loading {what}…</p>
    </div>
  );
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <div class="state">
      <strong>{title}</strong>
      {children && <div class="muted stack">{children}</div>}
    </div>
  );
}

interface LoadedProps<T> {
  resource: Resource<T>;
  /** Such as "the origins". */
  what: string;
  children(value: T): ComponentChildren;
}

/** Shows a resource once it is there. If a refresh fails, the last value stays, marked as old. */
export function Loaded<T>({ resource: { value, error, retry }, what, children }: LoadedProps<T>) {
  if (value === undefined && !error) return <Loading what={what} />;
  const isOld = value !== undefined;
  return (
    <>
      {error && (
        <Notice
          tone="bad"
          marksOld={isOld}
          title={isOld ? `Could not refresh ${what}, so this may be old` : `Could not load ${what}`}
          action={
            <button type="button" onClick={retry}>
              Try again
            </button>
          }
        >
          {error.message}
        </Notice>
      )}
      {value !== undefined && children(value)}
    </>
  );
}

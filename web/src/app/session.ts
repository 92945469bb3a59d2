import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Client } from "../api/client";
import type { Caller } from "../api/types";

export interface Announcement {
  text: string;
  tone: "good" | "warn";
}

export interface Session {
  api: Client;
  caller: Caller;
  isOperator: boolean;
  /** Rises with each write, so that everything on the page is read again. */
  revision: number;
  /** To be called after a write, with what to tell the user. */
  changed(text?: string, tone?: Announcement["tone"]): void;
  /** What `useRemembered` keeps. */
  memory: Map<string, unknown>;
}

export const SessionContext = createContext<Session | undefined>(undefined);

export function useSession(): Session {
  const session = useContext(SessionContext);
  if (!session) throw new Error("useSession needs a signed-in page above it");
  return session;
}

import { useMemo, useState } from "preact/hooks";
import type { Client } from "../api/client";
import type { Caller } from "../api/types";
import { Toast } from "../ui/Toast";
import { OutageBanner } from "./OutageBanner";
import { OPERATOR_SECTIONS, Outlet, resolveHome } from "./Outlet";
import { links, useRoute } from "./routes";
import { type Announcement, type Session, SessionContext } from "./session";
import { ThemeButton } from "./ThemeButton";

interface Props {
  api: Client;
  caller: Caller;
  onSignOut(): void;
}

/** What surrounds every page once a token is accepted. */
export function Shell({ api, caller, onSignOut }: Props) {
  const [revision, setRevision] = useState(0);
  const [announcement, setAnnouncement] = useState<Announcement>();
  const memory = useMemo(() => new Map<string, unknown>(), [api]);
  const session = useMemo<Session>(
    () => ({
      api,
      caller,
      isOperator: caller.role === "operator",
      revision,
      changed(text, tone = "good") {
        setRevision((last) => last + 1);
        if (text) setAnnouncement({ text, tone });
      },
      memory,
    }),
    [api, caller, revision],
  );
  const route = resolveHome(useRoute(), session);

  return (
    <SessionContext.Provider value={session}>
      <OutageBanner />
      <header class="top-bar">
        <a class="brand" href={links.home}>
          <img src="icon.svg" alt="" width="24" height="24" />
          uptier
        </a>
        {session.isOperator && (
          <nav aria-label="Sections">
            {OPERATOR_SECTIONS.map(({ section, title }) => (
              <a
                key={section}
                href={links.section(section)}
                aria-current={section === route.section ? "page" : undefined}
              >
                {title}
              </a>
            ))}
          </nav>
        )}
        <div class="account">
          <span class="muted">{session.isOperator ? "Operator" : `Zone ${caller.subject}`}</span>
          <ThemeButton />
          <button type="button" class="quiet" onClick={onSignOut}>
            Sign out
          </button>
        </div>
      </header>
      <main class="page">
        <Outlet route={route} />
      </main>
      <Toast announcement={announcement} />
    </SessionContext.Provider>
  );
}

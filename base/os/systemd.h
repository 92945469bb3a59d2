// Speaks to systemd, if that started this process.

#pragma once

namespace uptier {

// Until then, `systemctl start` waits, and no reload is sent.
void AnnounceReady();

}  // namespace uptier

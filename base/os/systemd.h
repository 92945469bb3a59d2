// Notifies systemd, if systemd started this process.

#pragma once

namespace uptier {

// Tells systemd that the process is ready. Until this call, `systemctl start` waits, and no reload
// is sent.
void AnnounceReady();

}  // namespace uptier

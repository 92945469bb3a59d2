#include "base/os/systemd.h"

#include <systemd/sd-daemon.h>

namespace uptier {

void AnnounceReady() { sd_notify(/*unset_environment=*/0, "READY=1"); }

}  // namespace uptier

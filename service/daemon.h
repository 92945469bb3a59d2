// Runs `uptier serve` as a process: opens its two ports, starts its threads and handles its
// signals.

#pragma once

#include <functional>

#include "absl/functional/function_ref.h"
#include "service/config/config.h"

namespace uptier {

using OnReady = absl::FunctionRef<void(const Endpoint& grpc, const Endpoint& http)>;

// Serves until SIGTERM or SIGINT. `read_config` is called at the start and on each SIGHUP.
// `on_ready` is called once both ports answer. Call RunDaemon before any thread is started.
// `accept_shrink` confirms the files as they are at the start, and not at a later reload.
absl::Status RunDaemon(const std::function<absl::StatusOr<Config>()>& read_config,
                       bool accept_shrink, OnReady on_ready);

}  // namespace uptier

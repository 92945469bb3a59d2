// The group with which the agent shares the files that a cache's workers open by themselves.

#pragma once

#include <grp.h>

#include <array>
#include <optional>

#include "edge/render/rendering.h"

namespace uptier::edge {

// Returns nullopt if the machine has no such group, and for nginx, which opens its files as root.
inline std::optional<gid_t> WorkersGroup(const RenderSettings& settings) {
  if (!settings.uses_varnish() && !settings.uses_trafficserver()) return std::nullopt;
  group entry = {};
  group* found = nullptr;
  std::array<char, 16'384> text = {};
  getgrnam_r(settings.uses_varnish() ? "varnish" : "trafficserver", &entry, text.data(),
             text.size(), &found);
  return found == nullptr ? std::nullopt : std::optional(found->gr_gid);
}

}  // namespace uptier::edge

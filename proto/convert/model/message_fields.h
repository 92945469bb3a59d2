// Copies registrations and nodes to and from messages. They have the same fields in the API as on
// disk, so these templates take either kind of message. A registration's zone is left out.

#pragma once

#include <algorithm>
#include <string>

#include "model/deployment.h"
#include "model/named_origin.h"
#include "model/registration.h"

namespace uptier {

void WriteMemberFields(const Member& member, auto& message) {
  message.set_name(member.name);
  message.set_port(member.port);
  message.set_weight(member.weight);
  message.set_standby(member.group.standby);
  message.set_contour(member.group.contour);
}

Member ReadMemberFields(const auto& message) {
  return {message.name(),
          message.port(),
          std::max(message.weight(), 1U),
          {message.contour(), message.standby()}};
}

void WriteRegistrationFields(const Registration& registration, auto& message) {
  message.set_hostname(registration.hostname);
  for (const Member& member : registration.members)
    WriteMemberFields(member, *message.add_members());
  message.set_webhook(registration.webhook);
  message.set_auto_failback(registration.auto_failback);
  message.set_scheme(registration.scheme);
  message.set_host_header(registration.host_header);
  message.set_sni(registration.sni);
  message.set_bucket_region(registration.bucket_region);
  message.set_probe_path(registration.probe_path);
  for (const std::string& path : registration.bypass) message.add_bypass(path);
  message.set_timeout_seconds(registration.timeout_seconds);
  message.set_max_upload_bytes(registration.max_upload_bytes);
  message.set_path_prefix(registration.path_prefix);
  message.set_upper_tiers_only(registration.upper_tiers_only);
}

Registration ReadRegistrationFields(const auto& message) {
  Registration registration = {.hostname = message.hostname(),
                               .scheme = message.scheme(),
                               .host_header = message.host_header(),
                               .sni = message.sni(),
                               .bucket_region = message.bucket_region(),
                               .probe_path = message.probe_path(),
                               .bypass = {message.bypass().begin(), message.bypass().end()},
                               .webhook = message.webhook(),
                               .auto_failback = message.auto_failback(),
                               .timeout_seconds = message.timeout_seconds(),
                               .max_upload_bytes = message.max_upload_bytes(),
                               .path_prefix = message.path_prefix(),
                               .upper_tiers_only = message.upper_tiers_only()};
  for (const auto& member : message.members()) {
    registration.members.push_back(ReadMemberFields(member));
  }
  return registration;
}

// Copies the state of an origin that another service must know too: its resolved addresses, its
// purges, and whether it is on its standby.
void WriteStateFields(const NamedOrigin& origin, auto& message) {
  for (const auto& [name, addresses] : origin.resolved) {
    auto& resolved = *message.add_resolved();
    resolved.set_name(name);
    for (const IpAddress address : addresses) resolved.add_ips(address.ToString());
  }
  message.set_generation(origin.purges.all);
  message.mutable_purged_urls()->insert(origin.purges.urls.begin(), origin.purges.urls.end());
  message.set_on_standby(origin.on_standby);
}

absl::Status ReadStateFields(const auto& message, NamedOrigin& origin) {
  for (const auto& resolved : message.resolved()) {
    ASSIGN_OR_RETURN(origin.resolved[resolved.name()], ParseEach(resolved.ips(), IpAddress::Parse));
  }
  origin.purges = {message.generation(),
                   {message.purged_urls().begin(), message.purged_urls().end()}};
  origin.on_standby = message.on_standby();
  return absl::OkStatus();
}

void WriteNodeFields(const Node& node, auto& message) {
  message.set_name(node.name);
  message.set_pop(node.pop);
  message.set_ip(node.address.ToString());
  message.set_port(node.port);
  message.set_weight(node.weight);
  message.set_drained(node.drained);
}

absl::StatusOr<Node> ReadNodeFields(const auto& message) {
  ASSIGN_OR_RETURN(const IpAddress address, IpAddress::Parse(message.ip()));
  return Node{message.name(), message.pop(),    address,
              message.port(), message.weight(), message.drained()};
}

}  // namespace uptier

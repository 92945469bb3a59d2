// What the agent and the plugin agree on.
//
// The agent writes the node's settings as files. It then sends Traffic Server a request for
// kAgentHost, on which the plugin takes up any new files, and answers with the headers below.

#pragma once

namespace uptier::trafficserver {

// The link in the state folder, and the files in the folder that it leads to.
inline constexpr char kLinkName[] = "trafficserver";
inline constexpr char kSettingsFile[] = "uptier.conf";
inline constexpr char kTierIdentityFile[] = "tier.pem";
inline constexpr char kTierAuthorityFile[] = "tier-ca.pem";
inline constexpr char kSettingsFormat[] = "1";

inline constexpr char kAgentHost[] = "agent.uptier";
// The hostname of the one rule that remap.config must have.
inline constexpr char kSitesHost[] = "sites.uptier";

inline constexpr char kVersionField[] = "Uptier-Version";  // Of the files in use, if any are.
inline constexpr char kErrorField[] = "Uptier-Error";      // Why the newest files are not.
inline constexpr char kTableField[] = "Uptier-Table";      // As uptier_plan_version returns it.
inline constexpr char kStorageField[] = "Uptier-Storage";  // 1 if objects can be stored, or 0.
inline constexpr char kRuleField[] = "Uptier-Rule";        // 1 if kSitesHost has its rule, or 0.
inline constexpr char kPortsField[] = "Uptier-Ports";      // proxy.config.http.server_ports.

}  // namespace uptier::trafficserver

#include "cli/join_trafficserver.h"

#include <map>
#include <memory>

#include "absl/time/clock.h"
#include "cli/machine.h"
#include "edge/agent/cache.h"
#include "edge/trafficserver/agent_protocol.h"
#include "store/trafficserver/installation.h"

namespace uptier {
namespace {

constexpr absl::Duration kTrafficServerStart = absl::Seconds(30);

struct TrafficServerEdits {
  Path folder;
  TrafficServerTexts texts;
};

absl::StatusOr<TrafficServerEdits> PlanEdits(const edge::AgentConfig& config, uint16_t tier_port) {
  ASSIGN_OR_RETURN(const TrafficServerFolders folders,
                   Annotate(TrafficServerFolders::Find(), "Traffic Server is not installed"));
  if (!Exists(folders.plugins / kPluginFile)) {
    return BadInput(folders.plugins.string(), " has no ", kPluginFile,
                    ": install the package trafficserver-plugin-uptier");
  }
  TrafficServerTexts texts;
  for (const char* name : {"plugin.config", "records.config", "remap.config"}) {
    const Path file = folders.config / name;
    if (std::error_code ignored; std::filesystem::is_symlink(file, ignored))
      return BadInput(file.string(), " is a link, so leave out --install, and edit it yourself");
    ASSIGN_OR_RETURN(texts[name], ReadFile(file));
  }
  if (!PlainListenerOf(texts["records.config"]))
    return BadInput(kPortsRecord, " has no plain HTTP port on IPv4, on which to ask the plugin");
  ASSIGN_OR_RETURN(texts, WithUptiersLines(std::move(texts), config.state, tier_port));
  return TrafficServerEdits{folders.config, std::move(texts)};
}

// Notes in `kept` where the old file is. A remap rule may hold a secret, so a file that was private
// stays so.
absl::Status EditKeeping(const Path& file, string_view text, std::map<Path, Path>& kept) {
  using std::filesystem::perms;
  std::error_code ignored;
  const bool is_public =
      (std::filesystem::status(file, ignored).permissions() & perms::others_read) != perms::none;
  ASSIGN_OR_RETURN(const Path old, SetAside(file));
  kept[file] = old;
  return is_public ? WriteFile(file, text, Access::kEveryone)
                   : WriteSecret(file, text, "trafficserver");
}

absl::Status RestartAndConfirm(const edge::AgentConfig& config) {
  RETURN_IF_ERROR(Systemctl({"restart", "trafficserver"}));
  const std::unique_ptr<edge::Cache> cache = edge::MakeTrafficServer(config);
  for (const absl::Time deadline = absl::Now() + kTrafficServerStart;
       cache->RunningVersion().empty(); absl::SleepFor(absl::Milliseconds(200))) {
    if (absl::Now() < deadline) continue;
    RETURN_IF_ERROR(cache->CheckWhole());
    return absl::DeadlineExceededError("the plugin does not run the agent's files");
  }
  return absl::OkStatus();
}

}  // namespace

std::optional<Endpoint> FindTrafficServerEntry() {
  const absl::StatusOr<TrafficServerFolders> folders = TrafficServerFolders::Find();
  if (!folders.ok()) return std::nullopt;
  return PlainListenerOf(ReadFile(folders->config / "records.config").value_or(""));
}

absl::Status CheckTrafficServer(const edge::AgentConfig& config, uint16_t tier_port) {
  return PlanEdits(config, tier_port).status();
}

absl::Status InstallInTrafficServer(const edge::AgentConfig& config, uint16_t tier_port) {
  ASSIGN_OR_RETURN(const TrafficServerEdits edits, PlanEdits(config, tier_port));
  if (edits.texts.empty() && !edge::MakeTrafficServer(config)->RunningVersion().empty())
    return absl::OkStatus();
  std::map<Path, Path> kept;
  absl::Status status;
  for (const auto& [name, text] : edits.texts)
    status.Update(EditKeeping(edits.folder / name, text, kept));
  if (status.ok()) status = RestartAndConfirm(config);
  if (status.ok() || kept.empty()) return status;
  for (const auto& [file, old] : kept) RETURN_IF_ERROR(MoveIntoPlace(old, file));
  Systemctl({"restart", "trafficserver"}).IgnoreError();
  return Annotate(status, "Traffic Server's files are as they were, and its diags.log may say why");
}

std::string TrafficServerSteps(const edge::AgentConfig& config, uint16_t tier_port) {
  return absl::StrCat("Once the agent runs, make these changes, and restart Traffic Server:\n\n",
                      "Begin plugin.config with:  ", kPluginFile, " ", config.state,
                      "\nBegin remap.config with:   map http://", trafficserver::kSitesHost,
                      "/ http://", trafficserver::kSitesHost, "/\nIn records.config, add ",
                      tier_port, ":ssl to ", kPortsRecord, "\n\n");
}

}  // namespace uptier

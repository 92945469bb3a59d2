#include "doctor/node.h"

#include "absl/strings/match.h"
#include "base/text.h"
#include "doctor/agent_notes.h"
#include "doctor/certificates.h"
#include "doctor/nginx_blocks.h"
#include "doctor/origins.h"
#include "doctor/peers.h"
#include "doctor/probes.h"
#include "doctor/service.h"
#include "doctor/trafficserver_files.h"
#include "doctor/varnish_vcl.h"
#include "edge/agent/installer.h"
#include "store/trafficserver/installation.h"

namespace uptier::doctor {
namespace {

constexpr char kStartTheAgent[] =
    "Run `systemctl enable --now uptier-agent`. If it stops, `journalctl -u uptier-agent` says "
    "why.";

void CheckAgentRuns(const edge::AgentConfig& config, Findings& findings) {
  // Taking the lock would make its file, perhaps for another owner than the agent.
  const absl::Status taken =
      Exists(config.lock_file()) ? FileLock::Take(config.lock_file()).status() : absl::OkStatus();
  if (taken.ok()) {
    findings.Fault(Check::kAgent, "", "the agent is not running", kStartTheAgent);
  } else if (!absl::IsAlreadyExists(taken)) {
    findings.Warn(Check::kAgent, "", absl::StrCat("not checked: ", taken.message()),
                  "Run this as root.");
  }
  findings.Pass(Check::kAgent, "the agent is running");
}

void AddNotes(const std::vector<std::string>& notes, Findings& findings) {
  for (const std::string& note : notes) {
    // CheckNginxBlocks lists every such name, and a count of other notes is no finding.
    if (!absl::StartsWith(note, "names that are not registered") &&
        !absl::StartsWith(note, "the plan: skipped"))
      findings.Add(FindingOfNote("", note));
  }
}

void CheckOwnConfiguration(const edge::AgentConfig& config, const edge::HeldPlan& plan,
                           absl::Time now, Findings& findings) {
  const auto unreadable = [&] {
    findings.Warn(Check::kTiering, "", "not checked: the cache's configuration cannot be read",
                  "Mend the cache's fault first, and run this as root.");
  };
  if (config.render.uses_trafficserver()) {
    const absl::StatusOr<TrafficServerFolders> folders = TrafficServerFolders::Find();
    folders.ok() ? CheckTrafficServerFiles(folders->config, plan, config.render, findings)
                 : unreadable();
    return;
  }
  const bool varnish = config.render.uses_varnish();
  CommandLine dump = config.nginx;
  dump.insert(dump.end(), {"-T", "-q"});
  const absl::StatusOr<std::string> text =
      varnish ? ReadFile(config.main_vcl) : RunProgram(dump, edge::kCommandTimeout);
  if (!text.ok()) {
    unreadable();
  } else if (varnish) {
    CheckVcl(config.main_vcl, *text, findings);
  } else {
    CheckNginxBlocks(edge::NginxConfig::Parse(*text), plan, config.render, now, findings);
  }
}

void CheckRunningCache(edge::Cache& cache, const edge::View& view, Findings& findings) {
  Warnings about_the_plan;
  cache.Render(view, about_the_plan);
  AddNotes(about_the_plan.Lines(), findings);
  if (cache.RunningVersion().empty()) {
    findings.Fault(Check::kCache, "", cache.name() + " is not running uptier's files",
                   "Start it, or reload it if it runs.");
  } else if (const std::string fault = cache.FindFault(); !fault.empty()) {
    findings.Add(FindingOfNote("", fault));
  }
}

void CheckCaches(const edge::AgentConfig& config, const edge::HeldPlan& plan,
                 const Context& context, Findings& findings) {
  std::vector<std::unique_ptr<edge::Cache>> owned = edge::CachesOf(config);
  std::vector<edge::Cache*> caches;
  for (const std::unique_ptr<edge::Cache>& cache : owned) caches.push_back(cache.get());
  edge::Installer installer(config, context.clock, std::move(owned));
  installer.FindModules();
  if (installer.bypassed()) findings.Add(FindingOfNote("", "this node is bypassed"));
  if (const absl::Status valid = installer.CheckWhole(); !valid.ok()) {
    findings.Fault(
        Check::kCache, "", valid.message(),
        config.render.uses_trafficserver()
            ? FindingOfNote("", valid.message()).remedy
            : "Mend that, as docs/nginx.md or docs/varnish.md shows. If a file or a socket is "
              "denied, run this as root.");
    return;
  }
  Warnings about_the_plan;
  const edge::View view = installer.ViewOf(plan, about_the_plan);
  AddNotes(about_the_plan.Lines(), findings);
  const absl::StatusOr<edge::ConfigWarnings> warnings = installer.FindConfigWarnings(view);
  AddNotes(warnings.ok() ? warnings->notes : std::vector{std::string(warnings.status().message())},
           findings);
  for (edge::Cache* cache : caches) CheckRunningCache(*cache, view, findings);
  findings.Pass(Check::kCache,
                absl::StrCat(config.render.cache, " runs uptier's files, ",
                             view.has_module() ? "with the module" : "with no module"));
}

}  // namespace

bool HasAgent(const std::string& config_file) {
  if (std::error_code error; !std::filesystem::exists(config_file, error)) return bool{error};
  const absl::StatusOr<edge::AgentConfig> config = edge::ReadAgentConfig(config_file);
  return !config.ok() || Exists(config->lock_file()) ||
         config->service.server != edge::ConnectionOptions().server ||
         !config->service.token_file.empty() || !config->service.certificate.empty();
}

Findings CheckNode(const edge::AgentConfig& config, const Context& context) {
  Findings findings;
  v1::GetDutyRequest identity;
  identity.set_node(config.node);
  identity.set_pop(config.pop);
  identity.set_witness(config.witness);
  const bool has_service = CheckServiceAndClock(identity, context, findings).has_value();
  if (has_service) {
    findings.Pass(Check::kService,
                  absl::StrCat(config.service.server, " accepts ", config.node, config.witness));
    findings.Pass(Check::kClock, "the clock agrees with the service's");
  }
  CheckOwnCertificates(config, context.clock.Now(), findings);
  CheckServiceCertificate(config.service, context, findings);
  CheckAgentRuns(config, findings);
  if (!config.witness.empty()) return findings;

  const absl::StatusOr<edge::HeldPlan> plan = edge::LoadSavedPlan(config.saved_plan(), config.pop);
  if (!plan.ok()) {
    findings.Fault(Check::kAgent, "",
                   absl::StrCat("with no plan, the cache, peers and origins were not checked: ",
                                plan.status().message()),
                   "The agent saves one once it reaches the service. Run this as root.");
    return findings;
  }
  if (config.render.cache != "none") {
    CheckCaches(config, *plan, context, findings);
    CheckOwnConfiguration(config, *plan, context.clock.Now(), findings);
    Warnings added_by_check_caches;
    CheckPeers(edge::ReadFleet(plan->fleet, config.node, added_by_check_caches), config.render,
               context, findings);
  }
  const std::vector<ChosenOrigin> origins = CheckOrigins(*plan, config.render, context, findings);
  if (has_service) CheckProbes(origins, context, findings);
  if (!config.probes_enabled) {
    findings.Warn(Check::kProbes, "", "this node sends no probes",
                  "Set probes.enabled in agent.toml, unless another prober covers this PoP.");
  }
  return findings;
}

}  // namespace uptier::doctor

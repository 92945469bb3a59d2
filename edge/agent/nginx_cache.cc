#include <algorithm>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "absl/strings/strip.h"
#include "absl/time/clock.h"
#include "base/net/tcp.h"
#include "base/text.h"
#include "edge/agent/cache.h"
#include "edge/agent/certificate_check.h"
#include "edge/nginx/config_warnings.h"
#include "edge/nginx/nginx.h"

namespace uptier::edge {
namespace {

constexpr string_view kVersionPrefix = "uptier_version ";

// The module prints this and its own path for `nginx -T`, even if the test then fails.
constexpr string_view kModuleMark = "# uptier module: ";

// A main configuration that includes only our file. Every path is in the scratch folder, since even
// a test makes nginx take ownership of them.
constexpr string_view kStandAlone = R"({load_module}
pid "{scratch}/pid";
error_log stderr error;
events {}
http {
    access_log off;
    client_body_temp_path "{scratch}/body";
    fastcgi_temp_path "{scratch}/fastcgi";
    proxy_temp_path "{scratch}/proxy";
    scgi_temp_path "{scratch}/scgi";
    uwsgi_temp_path "{scratch}/uwsgi";
    proxy_cache_path "{scratch}/cache" keys_zone=uptier:1m;
    include "{folder}/http.conf";
}
)";

class Nginx final : public Cache {
 public:
  explicit Nginx(AgentConfig config) : config_(std::move(config)) {}

  std::string name() const override { return "nginx"; }

  bool HasModule() override {
    InspectIfEdited();
    return !module_.empty();
  }

  Rendering Render(const View& view, Warnings& /*warnings*/) const override {
    return RenderNginx(view, config_.render);
  }

  absl::Status CheckAlone(const Path& folder) override {
    ASSIGN_OR_RETURN(const ScratchFolder scratch, ScratchFolder::MakeIn(config_.state));
    const Path main = scratch.path() / "nginx.conf";
    // A module that was built into nginx has nginx's own path.
    const std::string load = module_.ends_with(".so") ? "load_module \"" + module_ + "\";" : "";
    RETURN_IF_ERROR(WriteFile(
        main,
        Fill(kStandAlone, {{"load_module", load}, {"scratch", scratch.path()}, {"folder", folder}}),
        Access::kOwner));
    return Run({"-t", "-q", "-c", main}).status();
  }

  absl::Status CheckWhole() override { return Inspect(); }

  absl::Status Reload() override {
    RETURN_IF_ERROR(Inspect());
    const bool running = !RunningVersion().empty();
    absl::Status signalled =
        (config_.nginx_reload.empty() ? Run({"-s", "reload"})
                                      : RunProgram(config_.nginx_reload, kCommandTimeout))
            .status();
    if (signalled.ok() || running) return signalled;
    return absl::UnavailableError(
        absl::StrCat("nginx does not seem to be running: ", signalled.message()));
  }

  std::string RunningVersion() override {
    const std::string reply = Ask("/", "");
    const size_t found = reply.find(std::string(kVersionPrefix));
    return found == std::string::npos
               ? ""
               : std::string(Trim(reply.substr(found + kVersionPrefix.size())));
  }

  absl::StatusOr<ConfigWarnings> FindConfigWarnings(const View& view) override {
    InspectIfEdited();
    RETURN_IF_ERROR(refusal_);
    ConfigWarnings found = NginxConfigWarnings(*operators_, view, config_.render);
    for (std::string& warning : TierCertificateWarnings(config_, absl::Now()))
      found.notes.push_back(std::move(warning));
    return found;
  }

  std::string FindFault() override {
    if (absl::StrContains(Ask("/", ""), absl::StrCat(kTableVersionPrefix, "0\n")))
      return "nginx's module cannot read the table: see nginx's error log";
    if (!operators_ || config_.render.uses_varnish()) return "";
    for (const Directive* cache : operators_->All("proxy_cache_path")) {
      for (string_view zone : cache->arguments) {
        if (absl::ConsumePrefix(&zone, "keys_zone=") && Fails(zone.substr(0, zone.find(':'))))
          return absl::StrCat("nginx cannot store and read objects in ", cache->first());
      }
    }
    return "";
  }

 private:
  // Returns the version listener's reply, or "" if it gives none.
  std::string Ask(string_view path, string_view zone) const {
    const Endpoint listener = config_.render.version_listener();
    const absl::StatusOr<TcpConnection> connection =
        TcpConnection::Open(*IpAddress::Parse(listener.host), listener.port, absl::Seconds(5));
    if (!connection.ok()) return "";
    return connection->Exchange(
        absl::StrCat("GET ", path, " HTTP/1.0\r\nZone: ", zone, "\r\n\r\n"));
  }

  // Returns whether a few requests through `zone` bring no hit. That needs no origin, so no origin
  // can cause it.
  bool Fails(string_view zone) const {
    constexpr int kTries = 3;
    bool has_zone = false;
    for (int i = 0; i < kTries; ++i) {
      const std::string reply = Ask(kCacheCheckPath, zone);
      if (reply.empty()) return false;  // The peers' checks see an nginx that is stopped or hung.
      if (absl::StrContains(reply, "Uptier-Cache: HIT") && absl::StrContains(reply, kVersionPrefix))
        return false;
      // There is no status if nginx has yet to load a new zone.
      has_zone |= absl::StrContains(reply, "Uptier-Cache: ");
    }
    return has_zone;
  }

  // Returns when one of the operator's files was last changed, added or removed.
  std::filesystem::file_time_type LastEdit() const {
    auto last = std::filesystem::file_time_type::min();
    std::error_code ignored;
    for (const Path file : operators_->files) {
      last = std::max(
          {last, last_write_time(file, ignored), last_write_time(file.parent_path(), ignored)});
    }
    for (const Path folder : operators_->searched)
      last = std::max(last, last_write_time(folder, ignored));
    return last;
  }

  absl::StatusOr<std::string> Run(const CommandLine& arguments) const {
    CommandLine command = config_.nginx;
    command.insert(command.end(), arguments.begin(), arguments.end());
    return RunProgram(command, kCommandTimeout);
  }

  void InspectIfEdited() {
    if (!operators_ || absl::IsUnavailable(refusal_) || LastEdit() != inspected_edit_)
      Inspect().IgnoreError();
  }

  // An error that comes before the http block says nothing about the module.
  void NoteModule(const absl::StatusOr<std::string>& dump) {
    const string_view printed = dump.ok() ? string_view(*dump) : dump.status().message();
    if (const size_t mark = printed.find(kModuleMark);
        dump.ok() ? mark == 0 : mark != string_view::npos) {
      const string_view path = printed.substr(mark + kModuleMark.size());
      module_ = std::string(path.substr(0, path.find('\n')));
    } else if (dump.ok() || absl::StrContains(printed, "unknown directive \"uptier")) {
      module_.clear();
    }
  }

  // Has nginx validate and print the operator's configuration, and keeps that.
  absl::Status Inspect() {
    // It is read first, so that an edit made meanwhile is inspected too.
    const bool is_first = !operators_;
    if (!is_first) inspected_edit_ = LastEdit();
    const absl::StatusOr<std::string> dump = Run({"-T", "-q"});
    refusal_ = dump.status();
    NoteModule(dump);
    if (dump.ok()) operators_ = NginxConfig::Parse(*dump);
    if (is_first && operators_) inspected_edit_ = LastEdit();
    if (dump.ok() && !absl::StrContains(*dump, kVersionPrefix)) {
      refusal_ = absl::UnavailableError(absl::StrCat("nginx's configuration does not include ",
                                                     config_.state, "/nginx/http.conf yet"));
    }
    return refusal_;
  }

  const AgentConfig config_;
  std::string module_;  // The path of uptier's module, if the configuration loads it.
  // The last valid configuration, the result of the last Inspect, and LastEdit() at that time.
  std::optional<NginxConfig> operators_;
  absl::Status refusal_;
  std::filesystem::file_time_type inspected_edit_;
};

}  // namespace

std::unique_ptr<Cache> MakeNginx(const AgentConfig& config) {
  return std::make_unique<Nginx>(config);
}

}  // namespace uptier::edge

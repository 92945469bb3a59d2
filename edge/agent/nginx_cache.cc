#include <memory>
#include <optional>
#include <string>

#include "absl/strings/str_split.h"
#include "base/net/tcp.h"
#include "base/text.h"
#include "edge/agent/cache.h"
#include "edge/nginx/config_warnings.h"
#include "edge/nginx/nginx.h"

namespace uptier::edge {
namespace {

constexpr string_view kVersionPrefix = "uptier_version ";

// A main configuration that includes only our file. Every path is in the scratch folder, since even
// a test makes nginx take ownership of them.
constexpr string_view kStandAlone = R"(pid "{scratch}/pid";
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

  Rendering Render(const View& view, Warnings& /*warnings*/) const override {
    return RenderNginx(view, config_.render);
  }

  absl::Status CheckAlone(const Path& folder) override {
    ASSIGN_OR_RETURN(const ScratchFolder scratch, ScratchFolder::MakeIn(config_.state));
    const Path main = scratch.path() / "nginx.conf";
    RETURN_IF_ERROR(WriteFile(main,
                              Fill(kStandAlone, {{"scratch", scratch.path()}, {"folder", folder}}),
                              Access::kOwner));
    return Run({"-t", "-q", "-c", main}).status();
  }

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
    const Endpoint listener = config_.render.version_listener();
    const absl::StatusOr<TcpConnection> connection =
        TcpConnection::Open(*IpAddress::Parse(listener.host), listener.port, absl::Seconds(5));
    const std::string reply = connection.ok() ? connection->Exchange("GET / HTTP/1.0\r\n\r\n") : "";
    const size_t found = reply.find(std::string(kVersionPrefix));
    return found == std::string::npos
               ? ""
               : std::string(Trim(reply.substr(found + kVersionPrefix.size())));
  }

  ConfigWarnings FindConfigWarnings() override {
    if (!config_warnings_) Inspect().IgnoreError();
    return *config_warnings_;
  }

 private:
  absl::StatusOr<std::string> Run(const CommandLine& arguments) const {
    CommandLine command = config_.nginx;
    command.insert(command.end(), arguments.begin(), arguments.end());
    return RunProgram(command, kCommandTimeout);
  }

  absl::Status Inspect() {
    if (!config_warnings_) config_warnings_.emplace();
    ASSIGN_OR_RETURN(const std::string dump, Run({"-T", "-q"}));
    if (!absl::StrContains(dump, kVersionPrefix)) {
      return absl::UnavailableError(absl::StrCat("nginx's configuration does not include ",
                                                 config_.state, "/nginx/http.conf yet"));
    }
    config_warnings_ = NginxConfigWarnings(dump, config_.render);
    if (std::string warning = CertificateWarning(config_.render.tier_certificate, config_.pop);
        !warning.empty())
      config_warnings_->notes.push_back(std::move(warning));
    return absl::OkStatus();
  }

  const AgentConfig config_;
  std::optional<ConfigWarnings> config_warnings_;
};

}  // namespace

std::unique_ptr<Cache> MakeNginx(const AgentConfig& config) {
  return std::make_unique<Nginx>(config);
}

}  // namespace uptier::edge

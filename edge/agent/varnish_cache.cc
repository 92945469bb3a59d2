#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "base/net/tcp.h"
#include "base/os/digest.h"
#include "edge/agent/cache.h"
#include "edge/varnish/varnish.h"

namespace uptier::edge {
namespace {

constexpr string_view kVersionBackend = ".uptier_version_";
constexpr string_view kVclPrefix = "uptier_";

class Varnish final : public Cache {
 public:
  explicit Varnish(AgentConfig config) : config_(std::move(config)) {}

  std::string name() const override { return "varnish"; }

  bool HasModule() override { return false; }

  Rendering Render(const View& view, Warnings& warnings) const override {
    return RenderVarnish(view, config_.render, warnings);
  }

  // Only a running Varnish can compile the VCL. While none runs, its own start is the check.
  absl::Status CheckAlone(const Path& folder) override {
    if (!Run({"ping"}).ok()) return absl::OkStatus();
    const Path main = folder / "alone.vcl";
    RETURN_IF_ERROR(WriteFile(
        main, absl::StrCat("vcl 4.1;\ninclude \"", (folder / "uptier.vcl").string(), "\";\n"),
        Access::kEveryone));
    ASSIGN_OR_RETURN(const std::string vcl, Load(main, "cold"));
    return Run({"vcl.discard", vcl}).status();
  }

  absl::Status CheckWhole() override {
    ASSIGN_OR_RETURN(const std::string vcl, LoadWhole());
    return Run({"vcl.discard", vcl}).status();
  }

  absl::Status Reload() override {
    ASSIGN_OR_RETURN(const std::string vcl, LoadWhole());
    absl::Status used = Run({"vcl.use", vcl}).status();
    DiscardUnused();
    return used;
  }

  std::string RunningVersion() override { return VersionOf(""); }

  absl::StatusOr<ConfigWarnings> FindConfigWarnings(const View& /*view*/) override {
    ASSIGN_OR_RETURN(const std::string listeners, Run({"debug.listen_address"}));
    ConfigWarnings found;
    if (!absl::StrContains("\n" + listeners, "\ntier "))
      found.notes.emplace_back(
          "Varnish has no listener named tier, so it takes its peers for clients");
    if (const absl::Status raised = MakeRoomForHeaders(); !raised.ok())
      found.notes.push_back(absl::StrCat("cannot raise http_max_hdr: ", raised.message()));
    return found;
  }

  // Beside nginx, the gate answers its peers' checks whatever has become of Varnish.
  std::string FindFault() override {
    if (!config_.render.uses_nginx()) return "";
    const Endpoint& entry = config_.render.http_entry;
    const absl::StatusOr<TcpConnection> connection =
        TcpConnection::Open(*IpAddress::Parse(entry.host), entry.port, absl::Seconds(5));
    if (absl::IsResourceExhausted(connection.status()) ||
        (connection.ok() && !connection->Exchange("GET / HTTP/1.0\r\n\r\n").empty()))
      return "";
    return "Varnish does not answer on " + entry.ToString();
  }

 private:
  // Varnish's default limit of 64 lines would be reached by uptier's headers, on a request that it
  // accepts by itself. A restart of Varnish undoes this.
  absl::Status MakeRoomForHeaders() const {
    constexpr int kLeastLines = 96;
    ASSIGN_OR_RETURN(const std::string shown, Run({"param.show", "http_max_hdr"}));
    const std::vector<string_view> words =
        absl::StrSplit(shown, absl::ByAnyChar(" \n"), absl::SkipEmpty());
    const auto value = std::ranges::find(words, "is:");
    int lines = 0;
    if (words.end() - value < 2 || !absl::SimpleAtoi(value[1], &lines) || lines >= kLeastLines)
      return absl::OkStatus();
    return Run({"param.set", "http_max_hdr", absl::StrCat(kLeastLines)}).status();
  }

  absl::StatusOr<std::string> Run(const CommandLine& arguments) const {
    CommandLine command = config_.varnishadm;
    // varnishadm waits this long both for a Varnish to appear and for its answer.
    command.insert(command.end(),
                   {"-t", arguments[0] == "vcl.load" || arguments[0] == "vcl.use" ? "240" : "2"});
    command.insert(command.end(), arguments.begin(), arguments.end());
    return RunProgram(command, kCommandTimeout);
  }

  // Loads `file`, and returns the name that the VCL has in Varnish.
  absl::StatusOr<std::string> Load(const Path& file, const std::string& temperature) const {
    ASSIGN_OR_RETURN(const std::string nonce, RandomHex(6));
    std::string vcl = absl::StrCat(kVclPrefix, nonce);
    RETURN_IF_ERROR(
        Run({"vcl.load", vcl, absl::StrCat("\"", file.string(), "\""), temperature}).status());
    return vcl;
  }

  // Loads the operator's VCL, which must include ours, and returns its name.
  absl::StatusOr<std::string> LoadWhole() const {
    if (const absl::Status reached = Run({"ping"}).status(); !reached.ok()) {
      return absl::UnavailableError(
          absl::StrCat("Varnish does not seem to be running: ", reached.message()));
    }
    ASSIGN_OR_RETURN(std::string vcl, Load(config_.main_vcl, "auto"));
    if (!VersionOf(vcl).empty()) return vcl;
    Run({"vcl.discard", vcl}).IgnoreError();
    return absl::UnavailableError(absl::StrCat(config_.main_vcl, " does not include ",
                                               config_.state, "/varnish/uptier.vcl yet"));
  }

  // Returns the rendering's version in the VCL named `vcl`, or in the active VCL if `vcl` is empty.
  // Returns "" if that VCL has none.
  std::string VersionOf(const std::string& vcl) const {
    const std::string pattern = absl::StrCat(vcl, kVersionBackend.substr(vcl.empty() ? 1 : 0), "*");
    const std::string list = Run({"backend.list", pattern}).value_or("");
    const size_t found = list.find(std::string(kVersionBackend));
    if (found == std::string::npos) return "";
    const size_t first = found + kVersionBackend.size();
    return list.substr(first, list.find(' ', first) - first);
  }

  // Discards our unused VCLs, since Varnish holds at most 100. Those that the operator loaded are
  // left alone.
  void DiscardUnused() const {
    const std::string list = Run({"vcl.list"}).value_or("");
    for (const string_view line : absl::StrSplit(list, '\n')) {
      const std::vector<std::string> words = absl::StrSplit(line, ' ', absl::SkipEmpty());
      if (!words.empty() && words.front() == "available" &&
          absl::StartsWith(words.back(), kVclPrefix)) {
        Run({"vcl.discard", words.back()}).IgnoreError();  // The next reload tries again.
      }
    }
  }

  const AgentConfig config_;
};

}  // namespace

std::unique_ptr<Cache> MakeVarnish(const AgentConfig& config) {
  return std::make_unique<Varnish>(config);
}

}  // namespace uptier::edge

#include <algorithm>
#include <filesystem>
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
constexpr string_view kImport = "import uptier;";
constexpr const char* kModuleFileName = "libvmod_uptier.so";

struct ModuleFile {
  // Returns one with no path if there is no such file.
  static ModuleFile At(const Path& path) {
    std::error_code error;
    const std::filesystem::file_time_type written = std::filesystem::last_write_time(path, error);
    return error ? ModuleFile() : ModuleFile{path, written};
  }

  Path path;
  std::filesystem::file_time_type written;

  bool operator==(const ModuleFile&) const = default;
};

class Varnish final : public Cache {
 public:
  explicit Varnish(AgentConfig config)
      : config_(std::move(config)),
        has_module_(absl::StrContains(
            ReadFile(Path(config_.state) / "varnish/uptier.vcl").value_or(""), kImport)) {}

  std::string name() const override { return "varnish"; }

  bool HasModule() override {
    if (const absl::StatusOr<std::string> folders = Parameter("vmod_path"); folders.ok()) {
      FindModule(*folders);
    } else if (!module_.path.empty() && ModuleFile::At(module_.path).path.empty()) {
      has_module_ = false;  // Varnish cannot start until its VCL does without the VMOD.
    }
    return has_module_;
  }

  // Varnish's default limit of 64 lines would be reached by uptier's headers, on a request that it
  // accepts by itself. A restart of Varnish undoes this.
  void AdjustSettings() override {
    constexpr int kLeastLines = 96;
    int lines = 0;
    const bool is_low =
        absl::SimpleAtoi(Parameter("http_max_hdr").value_or(""), &lines) && lines < kLeastLines;
    adjusted_ = is_low ? Run({"param.set", "http_max_hdr", absl::StrCat(kLeastLines)}).status()
                       : absl::OkStatus();
  }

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
    if (!adjusted_.ok())
      found.notes.push_back(absl::StrCat("cannot raise http_max_hdr: ", adjusted_.message()));
    if (!module_.path.empty() && !has_module_) {
      found.notes.push_back(absl::StrCat("Varnish refuses ", module_.path.string(),
                                         ": it must be built for this very release"));
    }
    return found;
  }

  std::string FindFault() override {
    if (has_module_ &&
        absl::StrContains(Run({"backend.list", std::string(kModuleBackend)}).value_or(""),
                          " sick "))
      return "Varnish's VMOD cannot read the table: see varnishlog -g raw -i Error";
    // Beside nginx, the gate answers its peers' checks whatever has become of Varnish.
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
  // Returns the value of one of Varnish's parameters, up to its first space.
  absl::StatusOr<std::string> Parameter(const std::string& parameter) const {
    ASSIGN_OR_RETURN(const std::string shown, Run({"param.show", parameter}));
    const std::vector<string_view> words =
        absl::StrSplit(shown, absl::ByAnyChar(" \n"), absl::SkipEmpty());
    const auto value = std::ranges::find(words, "is:");
    if (words.end() - value < 2) return absl::UnavailableError("Varnish shows no " + parameter);
    return std::string(value[1]);
  }

  // Looks for the VMOD where Varnish would. Varnish itself is asked whether it can load a new file,
  // since one for another release would otherwise stop every change of plan.
  void FindModule(string_view folders) {
    ModuleFile found;
    for (const string_view folder : absl::StrSplit(folders, ':')) {
      if (found.path.empty()) found = ModuleFile::At(Path(std::string(folder)) / kModuleFileName);
    }
    if (found.path.empty()) {
      has_module_ = false;
    } else if (!has_module_ || found != module_) {
      const std::string vcl = absl::StrCat(kVclPrefix, "import_", RandomHex(6).value_or(""));
      const std::string text = absl::StrCat("\"vcl 4.1; ", kImport, " backend default none;\"");
      const absl::Status loaded = Run({"vcl.inline", vcl, text, "cold"}).status();
      if (!loaded.ok() && !absl::StrContains(loaded.message(), "VMOD")) return;
      if (loaded.ok()) Run({"vcl.discard", vcl}).IgnoreError();  // The next reload tries again.
      has_module_ = loaded.ok();
    }
    module_ = found;
  }

  absl::StatusOr<std::string> Run(const CommandLine& arguments) const {
    CommandLine command = config_.varnishadm;
    // varnishadm waits this long both for a Varnish to appear and for its answer.
    const bool is_slow =
        arguments[0] == "vcl.load" || arguments[0] == "vcl.inline" || arguments[0] == "vcl.use";
    command.insert(command.end(), {"-t", is_slow ? "240" : "2"});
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
  bool has_module_;
  ModuleFile module_;  // The last that was found, whether or not Varnish can load it.
  absl::Status adjusted_;
};

}  // namespace

std::unique_ptr<Cache> MakeVarnish(const AgentConfig& config) {
  return std::make_unique<Varnish>(config);
}

}  // namespace uptier::edge

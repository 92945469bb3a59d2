// The functions that Varnish calls: the methods of uptier.vcc, and those of the backend. Each
// passes its call to the request's ClientTask or FetchTask, which ask edge/table/uptier.h what to
// do.

#include <cmath>
#include <functional>
#include <utility>

#include "edge/varnish/vmod/client_task.h"
#include "edge/varnish/vmod/fetch_task.h"

extern "C" {
#include "edge/varnish/vmod/vcc_if.h"
}

// NOLINTNEXTLINE(readability-identifier-naming): vmodtool.py names it.
struct vmod_uptier_node : uptier::vmod::Node {
  using Node::Node;
  VCL_BACKEND backend = nullptr;
};

namespace uptier::vmod {
namespace {

// Returns what `method` of the task returns. Fails the VCL, and returns zero, if the call is not in
// one of `subroutines` or the workspace is full.
template <typename Task, typename Method>
auto Call(const vrt_ctx* ctx, Node* node, unsigned subroutines, Method method) {
  using Result = std::invoke_result_t<Method, Task&, const vrt_ctx&>;
  const bool is_in_place = (ctx->method & subroutines) != 0;
  if (Task* task = is_in_place ? TaskState<Task>(*ctx, *node) : nullptr)
    return std::invoke(method, *task, *ctx);
  VRT_fail(ctx, is_in_place ? "uptier: out of workspace" : "uptier: not for this subroutine");
  return Result();
}

Node& NodeOf(VCL_BACKEND backend) { return *static_cast<Node*>(backend->priv); }

FetchTask* TaskOf(const vrt_ctx* ctx, VCL_BACKEND backend) {
  return TaskState<FetchTask>(*ctx, NodeOf(backend));
}

// Varnish calls getip and finish only after gethdrs has succeeded, so the task exists then.
constexpr vdi_methods kBackendMethods = {
    .magic = VDI_METHODS_MAGIC,
    .type = "uptier",
    .http1pipe = [](const vrt_ctx* ctx, VCL_BACKEND backend) -> stream_close_t {
      FetchTask* task = TaskOf(ctx, backend);
      return task != nullptr ? task->Pipe(*ctx) : SC_OVERLOAD;
    },
    .healthy = [](const vrt_ctx*, VCL_BACKEND backend, VCL_TIME* changed) -> VCL_BOOL {
      if (changed != nullptr) *changed = 0;
      return uptier_plan_version(NodeOf(backend).library) != 0 ? 1 : 0;
    },
    .gethdrs =
        [](const vrt_ctx* ctx, VCL_BACKEND backend) {
          FetchTask* task = TaskOf(ctx, backend);
          return task != nullptr && task->GetReply(*ctx) ? 0 : -1;
        },
    .getip = [](const vrt_ctx* ctx,
                VCL_BACKEND backend) { return TaskOf(ctx, backend)->address(); },
    .finish = [](const vrt_ctx* ctx, VCL_BACKEND backend) { TaskOf(ctx, backend)->Finish(); },
    .event =
        [](VCL_BACKEND backend, vcl_event_e event) {
          if (event == VCL_EVENT_COLD) NodeOf(backend).connections.CloseIdle(Seconds(0));
        },
};

string_view OrEmpty(VCL_STRING text) { return text != nullptr ? text : ""; }

}  // namespace
}  // namespace uptier::vmod

using namespace uptier::vmod;  // NOLINT(google-build-using-namespace): These must be global.

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier): vmodtool.py names them.
void vmod_node__init(const vrt_ctx* ctx, vmod_uptier_node** node, const char* name,
                     VCL_STRING state, VCL_STRING bind_address, VCL_DURATION connect_timeout,
                     VCL_DURATION origin_timeout, VCL_BOOL whole_sites, VCL_BOOL tier_tls,
                     VCL_BOOL cache_status, VCL_STRING router) {
  const auto nginx = uptier::table::Address::ParseEndpoint(OrEmpty(router));
  if (!nginx && !OrEmpty(router).empty())
    return VRT_fail(ctx, "uptier: %s is not an address and a port", router);
  const uptier_settings settings = {
      .state = Text(OrEmpty(state)),
      .bind_address = Text(OrEmpty(bind_address)),
      .connect_timeout_ms = std::llround(connect_timeout * 1e3),
      .origin_timeout_ms = std::llround(origin_timeout * 1e3),
      .whole_sites = whole_sites != 0,
      .tier_tls = tier_tls != 0 && nginx,
      .varnish_peers = !nginx,
      .cache_status = cache_status != 0,
      .log = [](const char* message) { VSL(SLT_Error, 0, "uptier: %s", message); }};
  *node = new vmod_uptier_node(settings, nginx);
  (*node)->backend = VRT_AddDirector(ctx, &kBackendMethods, static_cast<Node*>(*node), "%s", name);
  // It lasts as long as the VCL, so no fetch needs to count a reference to it.
  VRT_StaticDirector((*node)->backend);
}

void vmod_node__fini(vmod_uptier_node** node) {
  if (*node == nullptr) return;
  VRT_DelDirector(&(*node)->backend);
  delete std::exchange(*node, nullptr);
}

VCL_BOOL vmod_node_trusts(const vrt_ctx* /*ctx*/, vmod_uptier_node* node, VCL_IP address) {
  socklen_t size = 0;
  const auto* from = static_cast<const sockaddr*>(VSA_Get_Sockaddr(address, &size));
  if (from == nullptr) return 0;
  if (!node->router) return uptier_trusts(node->library, from, {}) ? 1 : 0;
  // nginx's gate has checked the peer.
  const std::optional<uptier::table::Address> gate = uptier::table::Address::Of(*from);
  return gate && gate->ip == node->router->ip ? 1 : 0;
}

VCL_BOOL vmod_node_admits_client(const vrt_ctx* ctx, vmod_uptier_node* node) {
  return Call<ClientTask>(ctx, node, VCL_MET_RECV, &ClientTask::AdmitsClient) ? 1 : 0;
}

VCL_BOOL vmod_node_admits_peer(const vrt_ctx* ctx, vmod_uptier_node* node) {
  return Call<ClientTask>(ctx, node, VCL_MET_RECV, &ClientTask::AdmitsPeer) ? 1 : 0;
}

VCL_INT vmod_node_refusal(const vrt_ctx* ctx, vmod_uptier_node* node) {
  const auto refusal = [](ClientTask& task, const vrt_ctx&) { return task.refusal(); };
  return Call<ClientTask>(ctx, node, VCL_MET_RECV, refusal);
}

void vmod_node_hash(const vrt_ctx* ctx, vmod_uptier_node* node) {
  Call<ClientTask>(ctx, node, VCL_MET_HASH, &ClientTask::Hash);
}

void vmod_node_miss(const vrt_ctx* ctx, vmod_uptier_node* node) {
  Call<ClientTask>(ctx, node, VCL_MET_MISS, &ClientTask::Miss);
}

VCL_BOOL vmod_node_falls_back(const vrt_ctx* ctx, vmod_uptier_node* node) {
  const unsigned subroutines = VCL_MET_DELIVER | VCL_MET_SYNTH;
  return Call<ClientTask>(ctx, node, subroutines, &ClientTask::FallsBack) ? 1 : 0;
}

VCL_BOOL vmod_node_resumes(const vrt_ctx* ctx, vmod_uptier_node* node) {
  const auto resumes = [](ClientTask& task, const vrt_ctx&) { return task.Resumes(); };
  return Call<ClientTask>(ctx, node, VCL_MET_RECV, resumes) ? 1 : 0;
}

void vmod_node_deliver(const vrt_ctx* ctx, vmod_uptier_node* node) {
  Call<ClientTask>(ctx, node, VCL_MET_DELIVER, &ClientTask::Deliver);
}

void vmod_node_synth(const vrt_ctx* ctx, vmod_uptier_node* node) {
  Call<ClientTask>(ctx, node, VCL_MET_SYNTH, &ClientTask::Synth);
}

void vmod_node_begin_fetch(const vrt_ctx* ctx, vmod_uptier_node* node) {
  Call<FetchTask>(ctx, node, VCL_MET_BACKEND_FETCH, &FetchTask::Begin);
}

VCL_BACKEND vmod_node_backend(const vrt_ctx* /*ctx*/, vmod_uptier_node* node) {
  return node->backend;
}

void vmod_node_stamp(const vrt_ctx* ctx, vmod_uptier_node* node) {
  const unsigned subroutines = VCL_MET_BACKEND_RESPONSE | VCL_MET_BACKEND_ERROR;
  Call<FetchTask>(ctx, node, subroutines, &FetchTask::Stamp);
}

VCL_BOOL vmod_node_is_peers_stale_copy(const vrt_ctx* ctx, vmod_uptier_node* node) {
  const auto is_stale = [](FetchTask& task, const vrt_ctx&) { return task.is_peers_stale_copy(); };
  return Call<FetchTask>(ctx, node, VCL_MET_BACKEND_RESPONSE, is_stale) ? 1 : 0;
}
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)

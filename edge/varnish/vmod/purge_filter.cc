#include "edge/varnish/vmod/purge_filter.h"

#include <string>
#include <utility>

#include "edge/varnish/vmod/node.h"

namespace uptier::vmod {

bool MayServeStale(const objcore& object, Fields fields, vtim_real now) {
  const std::string directives = table::JoinedValues(fields, "Cache-Control");
  return EXP_Ttl_grace(nullptr, &object) >= now &&
         table::CountItems(directives, "must-revalidate") == 0 &&
         table::CountItems(directives, "proxy-revalidate") == 0;
}

void PurgeFilter::Attach(req& client, uptier_request& request, bool serve_stale) {
  request_ = &request;
  serve_stale_ = serve_stale;
  to_revalidate_ = nullptr;
  is_stale_hit_ = false;
  client.vcf = &hook_;
}

void PurgeFilter::Detach(req& client) {
  if (client.vcf == &hook_) client.vcf = nullptr;
  for (objcore* object : std::exchange(held_, {})) HSH_DerefObjCore(client.wrk, &object, 0);
  to_revalidate_ = nullptr;
  is_stale_hit_ = false;
}

const vcf_return* PurgeFilter::Call(req* client, objcore** fresh, objcore** expired, int step) {
  constexpr int kEachObject = 0;
  constexpr int kAfterAllObjects = 1;
  auto& filter = *static_cast<PurgeFilter*>(client->vcf->priv);
  if (step == kEachObject) return filter.Examine(*client, **fresh);
  if (step == kAfterAllObjects) filter.Decide(*client, *fresh, *expired);
  return VCF_DEFAULT;
}

const vcf_return* PurgeFilter::Examine(req& client, objcore& object) {
  const FieldList fields = FieldsOf(*client.wrk, object);
  const uptier_purge_state state = uptier_check_stored(request_, ListOf(fields));
  const bool is_error_page = !ValueOf(fields, kFailure).empty();
  if (state == UPTIER_CURRENT) {
    if (!is_error_page || EXP_Ttl(&client, &object) <= client.t_req) return VCF_DEFAULT;
    if (error_page_ == nullptr) error_page_ = &object;
  } else if (state == UPTIER_PURGED || is_error_page ||
             (object.flags & (OC_F_HFM | OC_F_HFP)) != 0) {
    // This is how Varnish removes a banned object.
    object.flags |= OC_F_DYING;
    EXP_Remove(&object);
  } else if (soft_purged_ == nullptr) {
    soft_purged_ = &object;  // The newest comes first.
  }
  return VCF_CONTINUE;
}

void PurgeFilter::Decide(req& client, objcore*& fresh, objcore*& expired) {
  objcore* const soft_purged = std::exchange(soft_purged_, nullptr);
  objcore* const error_page = std::exchange(error_page_, nullptr);
  to_revalidate_ = nullptr;
  if (fresh != nullptr) return;

  // Varnish stores its error page for a second, for the requests that waited for the failed fetch.
  is_stale_hit_ = soft_purged != nullptr && (serve_stale_ || error_page != nullptr) &&
                  MayServeStale(*soft_purged, FieldsOf(*client.wrk, *soft_purged), client.t_req);
  fresh = is_stale_hit_ ? soft_purged : error_page;
  if (fresh != nullptr || soft_purged == nullptr) return;
  if (expired != nullptr && ValueOf(FieldsOf(*client.wrk, *expired), kFailure).empty()) return;

  // As `expired`, it would be served within its grace and revalidated only afterwards.
  expired = nullptr;
  ++soft_purged->refcnt;
  held_.push_back(to_revalidate_ = soft_purged);
}

}  // namespace uptier::vmod

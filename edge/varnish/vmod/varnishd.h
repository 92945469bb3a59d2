// Varnish's own declarations, for C++.
//
// The VMOD uses parts of varnishd that may change in any release. So uptier.vcc asks for the strict
// ABI, with which Varnish loads it only into the very build that it was compiled for.

#pragma once

// Varnish's headers include these, which must not end up inside the block below.
#include <pthread.h>
#include <sys/socket.h>

#include <cmath>
#include <cstdint>
#include <cstring>

extern "C" {
// clang-format off
#include "edge/varnish/vmod/cache_varnishd.h"
#include <vcl.h>
#include <vrt_obj.h>
#include <vsa.h>
#include <vtim.h>
// clang-format on

static_assert(VRT_MAJOR_VERSION == 15, "compare what follows with this release's source");

// varnishd exports these, but does not install cache_objhead.h and http1/cache_http1.h.
// NOLINTBEGIN(readability-identifier-naming)
void HSH_Ref(objcore* object);
int HSH_DerefObjCore(worker* thread, objcore** object, int most_to_wake);

struct v1p_acct {
  uint64_t req;
  uint64_t bereq;
  uint64_t in;
  uint64_t out;
};
int V1F_SendReq(worker* thread, busyobj* fetch, uint64_t* header_bytes, uint64_t* body_bytes);
int V1F_FetchRespHdr(busyobj* fetch);
void V1P_Process(const req* request, int descriptor, v1p_acct* bytes);
void V1P_Charge(req* request, const v1p_acct* bytes, void* backend_counters);
// NOLINTEND(readability-identifier-naming)
}

openapi: 3.1.0
info:
  title: uptier
  version: "1"
  description: >-
    The customer's side of uptier's HTTP API. The routes under /client/v4 have the shape of
    Cloudflare's, so that its clients work with another base URL. Each takes the operator's token or
    that zone's. docs/api.md lists the operator's routes.
servers:
  - url: http://127.0.0.1:7401
security:
  - bearer: []

paths:
  /client/v4/zones/{zone}/origin/cloud_regions:
    parameters: [$ref: "#/components/parameters/zone"]
    get:
      operationId: listHints
      summary: List hints by address. A page past the end is empty.
      parameters:
        - { name: page, in: query, schema: { type: integer, minimum: 1, default: 1 } }
        - { name: per_page, in: query, schema: { type: integer, minimum: 1, maximum: 100, default: 20 } }
      responses:
        "200": { $ref: "#/components/responses/HintPage" }
        default: { $ref: "#/components/responses/Error" }

  /client/v4/zones/{zone}/origin/cloud_regions/{ip}:
    parameters:
      - $ref: "#/components/parameters/zone"
      - { name: ip, in: path, required: true, schema: { type: string } }
    get:
      operationId: getHint
      summary: Get a hint, or 404.
      responses:
        "200": { $ref: "#/components/responses/Hint" }
        default: { $ref: "#/components/responses/Error" }
    put:
      operationId: setHint
      summary: Create or replace a hint. Past 3,500 in a zone, the answer is 403 with code 1164.
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Hint" }
            example: { origin_ip: 203.0.113.10, vendor: aws, region: ap-southeast-1 }
      responses:
        "200": { $ref: "#/components/responses/Hint" }
        default: { $ref: "#/components/responses/Error" }
    delete:
      operationId: deleteHint
      summary: Delete a hint, or 404.
      responses:
        "200": { $ref: "#/components/responses/Deleted" }
        default: { $ref: "#/components/responses/Error" }

  /client/v4/zones/{zone}/origin/cloud_regions/batch:
    parameters: [$ref: "#/components/parameters/zone"]
    put:
      operationId: batchSetHints
      summary: Set hints, which succeed or fail one by one. Other hints are left alone.
      requestBody:
        required: true
        content:
          application/json:
            schema: { type: array, maxItems: 100, items: { $ref: "#/components/schemas/Hint" } }
            example: [{ origin_ip: 203.0.113.10, vendor: gcp, region: asia-southeast1 }]
      responses:
        "200": { $ref: "#/components/responses/Batch" }
        default: { $ref: "#/components/responses/Error" }
    delete:
      operationId: batchDeleteHints
      summary: Delete the hints of these addresses. A request with no body is 400.
      requestBody:
        required: true
        content:
          application/json:
            schema: { type: array, maxItems: 100, items: { type: string } }
            example: [203.0.113.10, 203.0.113.11]
      responses:
        "200": { $ref: "#/components/responses/Batch" }
        default: { $ref: "#/components/responses/Error" }

  /client/v4/zones/{zone}/origin/cloud_regions/supported_regions:
    parameters: [$ref: "#/components/parameters/zone"]
    get:
      operationId: listRegions
      summary: List the regions that a hint may name, with their upper tiers.
      responses:
        "200": { $ref: "#/components/responses/Regions" }
        default: { $ref: "#/components/responses/Error" }

  /client/v4/zones/{zone}/argo/tiered_caching:
    parameters: [$ref: "#/components/parameters/zone"]
    get:
      operationId: getTieredCaching
      summary: Get the tiered caching setting, which starts on.
      responses: &switch
        "200": { $ref: "#/components/responses/Switch" }
        default: { $ref: "#/components/responses/Error" }
    patch:
      operationId: setTieredCaching
      summary: Turn tiered caching on or off. Off sends every edge straight to the origin.
      requestBody: { $ref: "#/components/requestBodies/Switch" }
      responses: *switch

  /client/v4/zones/{zone}/cache/tiered_cache_smart_topology_enable:
    parameters: [$ref: "#/components/parameters/zone"]
    get:
      operationId: getSmartTopology
      summary: Get the smart topology setting, which starts on.
      responses: *switch
    patch:
      operationId: setSmartTopology
      summary: Turn smart topology on or off. Off spreads every origin of the zone.
      requestBody: { $ref: "#/components/requestBodies/Switch" }
      responses: *switch
    post:
      operationId: createSmartTopology
      summary: Turn smart topology on or off, as PATCH does.
      requestBody: { $ref: "#/components/requestBodies/Switch" }
      responses: *switch
    delete:
      operationId: deleteSmartTopology
      summary: Turn smart topology off.
      responses: *switch

  /client/v4/zones/{zone}/cache/regional_tiered_cache:
    parameters: [$ref: "#/components/parameters/zone"]
    get:
      operationId: getRegionalTier
      summary: Get the regional tier setting, which starts off.
      responses: *switch
    patch:
      operationId: setRegionalTier
      summary: Turn the regional tier on or off. On lets far edges ask a hub first.
      requestBody: { $ref: "#/components/requestBodies/Switch" }
      responses: *switch

  /v1/zones/{zone}/origins:
    parameters: [$ref: "#/components/parameters/zone"]
    get:
      operationId: listOrigins
      summary: List the origins that the zone has registered or hinted, or that probes name as its own.
      parameters:
        - { name: page, in: query, schema: { type: integer, minimum: 1, default: 1 } }
        - { name: per_page, in: query, schema: { type: integer, maximum: 10000, default: 10000 } }
      responses:
        "200": { $ref: "#/components/responses/Origins" }
        default: { $ref: "#/components/responses/Error" }

  /v1/zones/{zone}/origins/{hostname}:
    parameters:
      - $ref: "#/components/parameters/zone"
      - { name: hostname, in: path, required: true, schema: { type: string } }
    put:
      operationId: setOrigin
      summary: Register a named origin, or replace its settings. 409 if another zone has the hostname.
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Registration" }
            example: { members: [{ name: 192.0.2.7, port: 8443 }], bypass: [/cart] }
      responses: &registered
        "200": { $ref: "#/components/responses/Registered" }
        default: { $ref: "#/components/responses/Error" }
    get:
      operationId: getOrigin
      summary: Get a named origin, or 404.
      responses: *registered
    delete:
      operationId: deleteOrigin
      summary: Stop serving the hostname.
      responses: &version
        "200": { $ref: "#/components/responses/Version" }
        default: { $ref: "#/components/responses/Error" }

  /v1/zones/{zone}/origins/{hostname}/switch:
    parameters:
      - $ref: "#/components/parameters/zone"
      - { name: hostname, in: path, required: true, schema: { type: string } }
    post:
      operationId: switchOrigin
      summary: Switch a named origin to its standby, or back.
      requestBody:
        required: true
        content:
          application/json:
            schema: { type: object, required: [to], properties: { to: { enum: [standby, main] } } }
            example: { to: standby }
      responses: *registered

  /v1/zones/{zone}/purge:
    parameters: [$ref: "#/components/parameters/zone"]
    post:
      operationId: purge
      summary: Purge everything, or up to 100 URLs, prefixes, tags and hostnames, from every tier.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                urls: { type: array, items: { type: string } }
                hostnames: { type: array, items: { type: string } }
                prefixes: { type: array, items: { type: string } }
                tags: { type: array, items: { type: string, maxLength: 1024 } }
                everything: { type: boolean }
                soft: { type: boolean, description: Only make the objects stale. }
            example: { urls: ["https://www.shop.example/logo.png"] }
      responses: *version

  /client/v4/zones/{zone}/purge_cache:
    parameters: [$ref: "#/components/parameters/zone"]
    post:
      operationId: purgeCache
      summary: Purge everything, or up to 100 files, prefixes, tags and hosts, from every tier.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                files:
                  type: array
                  description: Each is purged with any query and any headers.
                  items:
                    oneOf:
                      - type: string
                      - type: object
                        required: [url]
                        properties: { url: { type: string }, headers: { type: object } }
                prefixes: { type: array, items: { type: string } }
                tags: { type: array, items: { type: string, maxLength: 1024 } }
                hosts: { type: array, items: { type: string } }
                purge_everything: { type: boolean }
            example: { prefixes: ["www.shop.example/images/"] }
      responses:
        "200":
          description: The purge is stored, and is on its way to the nodes.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Envelope"
                properties:
                  result:
                    type: object
                    required: [id]
                    properties: { id: { type: string, description: The zone. } }
        default: { $ref: "#/components/responses/Error" }

  /v1/zones/{zone}/progress:
    parameters: [$ref: "#/components/parameters/zone"]
    get:
      operationId: getProgress
      summary: Count the nodes that have applied a version, such as a purge's.
      parameters:
        - { name: plan_version, in: query, required: true, schema: { type: integer }, example: 1 }
      responses:
        "200":
          description: The counts of nodes. Every node has the version when the two are equal.
          content:
            application/json:
              schema:
                type: object
                required: [nodes, applied]
                properties: { nodes: { type: integer }, applied: { type: integer } }
        default: { $ref: "#/components/responses/Error" }

  /v1/upstream:
    get:
      operationId: getUpstream
      summary: Get any address's upper tiers, and with `pop`, that PoP's route.
      parameters:
        - { name: ip, in: query, required: true, schema: { type: string }, example: 203.0.113.10 }
        - { name: zone, in: query, schema: { type: string } }
        - { name: pop, in: query, schema: { type: string }, example: SYD }
      responses:
        "200":
          description: The origin.
          content: { application/json: { schema: { $ref: "#/components/schemas/Origin" } } }
        default: { $ref: "#/components/responses/Error" }

  /v1/traffic:
    get:
      operationId: getTraffic
      summary: Sum the traffic of a period. A zone's token gets that zone's alone.
      description: docs/traffic.md defines the figures, and traffic.proto every field.
      parameters:
        - { name: zone, in: query, schema: { type: string }, example: shop }
        - { name: hostname, in: query, description: A registered name., schema: { type: string } }
        - { name: pop, in: query, description: Only what this PoP's nodes counted., schema: { type: string } }
        - name: since
          in: query
          description: A length of time, or a time in RFC 3339 or Unix seconds.
          schema: { type: string, default: 24h }
          example: 90m
      responses:
        "200":
          description: The figures.
          content: { application/json: { schema: { $ref: "#/components/schemas/Traffic" } } }
        default: { $ref: "#/components/responses/Error" }

components:
  securitySchemes:
    bearer: { type: http, scheme: bearer }

  parameters:
    zone:
      name: zone
      in: path
      required: true
      description: A zone exists from its first write.
      schema: { type: string, pattern: "^[A-Za-z0-9_-]{1,32}$" }

  requestBodies:
    Switch:
      description: The new value of a zone setting.
      required: true
      content:
        application/json:
          schema: { type: object, required: [value], properties: { value: { enum: ["on", "off"] } } }
          example: { value: "on" }

  schemas:
    Envelope:
      type: object
      required: [success, errors, messages, result]
      properties:
        success: { type: boolean }
        messages: { type: array }
        errors:
          type: array
          items:
            type: object
            required: [code, message]
            properties: { code: { type: integer, minimum: 1000 }, message: { type: string } }
    Hint:
      type: object
      required: [origin_ip, vendor, region]
      properties:
        origin_ip: { type: string, description: Returned in the form of RFC 5952. }
        vendor: { type: string, description: "aws, azure, gcp, oci, or a geofeed's provider. Any case." }
        region: { type: string }
        modified_on: { type: string, format: date-time, readOnly: true }
    Registration:
      type: object
      description: docs/origins.md describes each field.
      required: [members]
      properties:
        members:
          type: array
          items:
            type: object
            required: [name]
            properties:
              name: { type: string }
              port: { type: integer }
              weight: { type: integer }
              standby: { type: boolean }
              contour: { type: string }
        scheme: { enum: [http, https] }
        host_header: { type: string }
        sni: { type: string }
        bucket_region: { type: string }
        probe_path: { type: string }
        bypass: { type: array, items: { type: string } }
        webhook: { type: string, description: A URL to call before an automatic switch. The word none switches with no call. }
        auto_failback: { type: boolean }
        timeout_seconds: { type: integer }
        max_upload_bytes: { type: [string, integer], description: "A 64-bit number, which replies give as a string." }
        path_prefix: { type: string }
        upper_tiers_only: { type: boolean }
    Origin:
      type: object
      description: docs/commands.md describes each field.
      required: [id, zone, ip, anycast, sites, region, basis, primary, fallback, spread]
      properties:
        id: { type: string }
        zone: { type: string }
        ip: { type: string }
        anycast: { enum: ["yes", "no", unknown] }
        sites: { type: integer, description: The number of anycast instances found. }
        region: { type: string }
        basis: { type: string }
        primary: { type: string }
        fallback: { type: string }
        spread: { type: array, items: { type: string } }
        route: { type: array, items: { type: string } }
        hubs:
          type: array
          items: { type: string }
          description: The asking PoP's hubs, if it has any. They come first in the route.
        hostname: { type: string, description: Set in place of ip for a named origin. }
        front_door: { type: boolean }
        evidence: { type: object }
        warnings: { type: array, items: { type: string } }
    Latency:
      type: object
      required: [count, mean_ms, p50_ms, p90_ms, p99_ms]
      additionalProperties: { type: number }
    TrafficFigures:
      type: object
      description: A ratio or a latency is absent if nothing was counted that it could be made from.
      required:
        [requests, edge_hits, tier_hits, edge_misses, unknown_outcomes, origin_fetches, client_bytes,
         origin_bytes, bytes_between_pops, errors, failed_fetches, fallbacks, skipped]
      properties:
        edge_hit_ratio: { type: number }
        tier_hit_ratio: { type: number }
        hit_ratio: { type: number }
        origin_offload: { type: number }
        miss_latency: { $ref: "#/components/schemas/Latency" }
        origin_latency: { $ref: "#/components/schemas/Latency" }
        skipped: { type: object, additionalProperties: { type: number } }
      additionalProperties: { type: number }
    Traffic:
      type: object
      required: [requests, edge_hits, tier_hits, origin_fetches, total, since, until, series, coverage]
      properties:
        requests: { type: integer }
        edge_hits: { type: integer }
        tier_hits: { type: integer }
        origin_fetches: { type: integer }
        total: { $ref: "#/components/schemas/TrafficFigures" }
        since: { type: string, format: date-time }
        until: { type: string, format: date-time }
        step_seconds: { type: integer }
        series:
          type: array
          items:
            type: object
            required: [time]
            properties:
              time: { type: string, format: date-time }
              figures: { $ref: "#/components/schemas/TrafficFigures" }
        pops:
          type: array
          items:
            type: object
            properties: { pop: { type: string }, figures: { $ref: "#/components/schemas/TrafficFigures" } }
        links:
          type: array
          items:
            type: object
            properties: { from: { type: string }, to: { type: string }, bytes: { type: number } }
        plan_changes:
          type: array
          items:
            type: object
            properties:
              time: { type: string, format: date-time }
              plan_version: { type: string }
              cause: { type: string }
              moves: { type: integer }
        coverage:
          type: object
          required: [nodes_enrolled, nodes_reported, nodes_reporting, steps_not_kept]
          additionalProperties: { type: integer }
        cutover:
          type: object
          required: [enabled, rest]
          properties:
            enabled: { $ref: "#/components/schemas/TrafficFigures" }
            rest: { $ref: "#/components/schemas/TrafficFigures" }
            changed: { type: string, format: date-time }
            before: { $ref: "#/components/schemas/TrafficFigures" }
            after: { $ref: "#/components/schemas/TrafficFigures" }
        synthetic: { type: boolean }

  responses:
    Error:
      description: 400, 401, 403, 404, 409, 413, 429, or 503 if the state cannot be written.
      content: { application/json: { schema: { $ref: "#/components/schemas/Envelope" } } }
    Hint:
      description: The hint.
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Envelope"
            properties: { result: { $ref: "#/components/schemas/Hint" } }
    HintPage:
      description: One page of hints.
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Envelope"
            properties:
              result: { type: array, items: { $ref: "#/components/schemas/Hint" } }
              result_info:
                type: object
                required: [page, per_page, count, total_count, total_pages]
                additionalProperties: { type: integer }
    Deleted:
      description: The address whose hint was deleted.
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Envelope"
            properties:
              result: { type: object, required: [origin_ip], properties: { origin_ip: { type: string } } }
    Batch:
      description: What became of each item.
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Envelope"
            properties:
              result:
                type: object
                required: [succeeded, failed]
                properties:
                  succeeded: { type: array, items: { $ref: "#/components/schemas/Hint" } }
                  failed:
                    type: array
                    items: { type: object, required: [origin_ip, error], additionalProperties: { type: string } }
    Regions:
      description: Regions by vendor.
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Envelope"
            properties:
              result:
                type: object
                required: [obtained_codes, vendors]
                properties:
                  obtained_codes: { type: boolean }
                  vendors:
                    type: object
                    additionalProperties:
                      type: array
                      items:
                        type: object
                        required: [name, upper_tier_colos]
                        properties:
                          name: { type: string }
                          upper_tier_colos: { type: array, items: { type: string } }
    Switch:
      description: The zone setting.
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Envelope"
            properties:
              result:
                type: object
                required: [id, value, editable, modified_on]
                properties:
                  id: { type: string }
                  value: { enum: ["on", "off"] }
                  editable: { type: boolean }
                  modified_on: { type: [string, "null"], format: date-time }
    Version:
      description: The plan version that has the change.
      content:
        application/json:
          schema: { type: object, required: [plan_version], properties: { plan_version: { type: string } } }
    Registered:
      description: The named origin.
      content:
        application/json:
          schema:
            type: object
            required: [result]
            properties:
              allowlist: { type: array, items: { type: string }, description: "From GET: the addresses of the nodes that may connect to the origin." }
              result:
                type: object
                required: [registration, addresses, origin]
                properties:
                  registration: { $ref: "#/components/schemas/Registration" }
                  addresses: { type: array, items: { type: string } }
                  on_standby: { type: boolean }
                  webhook_secret: { type: string }
                  origin: { $ref: "#/components/schemas/Origin" }
    Origins:
      description: One page of origins.
      content:
        application/json:
          schema:
            type: object
            required: [origins, total_count]
            properties:
              total_count: { type: integer }
              origins:
                type: array
                items:
                  type: object
                  required: [origin, suggested_region, suggestion_reason]
                  properties:
                    origin: { $ref: "#/components/schemas/Origin" }
                    suggested_region: { type: string, description: Empty if nothing points to a region. }
                    suggestion_reason: { type: string }
                    hint: { type: string, description: Empty if the origin has no hint. }
                    would_gain: { type: boolean, description: The origin is spread only because it has no hint. }
                    reasons:
                      type: object
                      description: What the zone's hints and settings did in this decision.
                      properties:
                        hints:
                          type: array
                          description: The origin's own hint, and then those on its addresses.
                          items:
                            type: object
                            properties:
                              origin: { type: string, description: The address or hostname that the hint is set on. }
                              region: { type: string }
                              in_force: { type: boolean, description: False if another rule chose the upper tiers. }
                        region_source: { type: string, description: "`hint`, `address-hint`, `bucket` or `range`. Empty if there is no region." }
                        spread_by_choice: { type: boolean, description: The zone has turned smart topology off. }

/* A complete routing engine. All traffic follows one spanning tree, which wastes the other links but can never
 * deadlock. The option spanning_tree_root gives the GUID of the root.
 *
 *     cc -shared -fPIC -o spanning_tree.so spanning_tree.c */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <weft/routing.h>

/* Returns 0 if the option is set to something that is not a GUID. `guid` stays as it is if the option is not set. */
static int read_root_guid(const struct weft_options* options, uint64_t* guid) {
    for (size_t i = 0; i < options->count; ++i) {
        const struct weft_option* option = &options->items[i];
        if (strcmp(option->key, "spanning_tree_root") != 0) continue;
        char* end = NULL;
        *guid = strtoull(option->value, &end, 16);
        return end != option->value && *end == '\0';
    }
    return 1;
}

static int check_options(const struct weft_options* options, char* cause, size_t cause_size) {
    uint64_t guid = 0;
    if (read_root_guid(options, &guid)) return 0;
    /* NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.*): glibc has no snprintf_s. */
    snprintf(cause, cause_size, "spanning_tree_root must be a GUID");
    return 1;
}

static uint32_t find_root(const struct weft_fabric* fabric, const struct weft_options* options) {
    uint64_t guid = fabric->switches[0].guid;
    read_root_guid(options, &guid);
    for (uint32_t id = 0; id < fabric->switch_count; ++id)
        if (fabric->switches[id].guid == guid) return id;
    return WEFT_NONE;
}

/* Breadth first. Sets each switch's link towards the root; they start as WEFT_NONE. Returns 0 if memory runs out. */
static int grow_tree(const struct weft_fabric* fabric, uint32_t root, uint32_t* parent) {
    uint32_t* queue = malloc(fabric->switch_count * sizeof *queue);
    if (!queue) return 0;
    uint32_t length = 0;
    queue[length++] = root;
    for (uint32_t next = 0; next < length; ++next) {
        const struct weft_switch* node = &fabric->switches[queue[next]];
        for (uint32_t i = 0; i < node->link_count; ++i) {
            const struct weft_link* link = &fabric->links[node->first_link + i];
            if (link->to == root || parent[link->to] != WEFT_NONE) continue;
            parent[link->to] = link->reverse;
            queue[length++] = link->to;
        }
    }
    free(queue);
    return 1;
}

/* Every switch sends towards the root, except those between the root and the destination. */
static void route_lid(const struct weft_fabric* fabric, const uint32_t* parent, const struct weft_endpoint* to,
                      unsigned lid, uint8_t* const* lfts) {
    for (uint32_t id = 0; id < fabric->switch_count; ++id)
        if (parent[id] != WEFT_NONE) lfts[id][lid] = fabric->links[parent[id]].port;
    lfts[to->attached_to][lid] = to->port;
    for (uint32_t up = parent[to->attached_to]; up != WEFT_NONE; up = parent[fabric->links[up].to])
        lfts[fabric->links[up].to][lid] = fabric->links[up].peer_port;
}

static int refuse(struct weft_routing* result, const char* reason) {
    result->explain(result->host, reason);
    return 1;
}

static int route(const struct weft_fabric* fabric, const struct weft_options* options,
                 const struct weft_previous* previous, struct weft_routing* result) {
    (void)previous;
    const uint32_t root = find_root(fabric, options);
    if (root == WEFT_NONE) return refuse(result, "spanning_tree_root is not a switch of this fabric");
    if (!grow_tree(fabric, root, result->multicast_parent)) return refuse(result, "out of memory");
    for (uint32_t i = 0; i < fabric->endpoint_count; ++i) {
        const struct weft_endpoint* to = &fabric->endpoints[i];
        for (unsigned offset = 0; offset < to->lid_count; ++offset)
            route_lid(fabric, result->multicast_parent, to, to->lid + offset, result->lfts);
    }
    result->add_root(result->host, root);
    result->explain(result->host, "one spanning tree");
    return 0;
}

const struct weft_engine* weft_engine_entry(void) {
    static const struct weft_engine engine = {
        .abi_version = WEFT_ABI_VERSION,
        .size = sizeof engine,
        .name = "spanning_tree",
        .route = route,
        .check_options = check_options,
    };
    return &engine;
}

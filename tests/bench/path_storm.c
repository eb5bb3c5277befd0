/* usage: weft-path-storm SECONDS < PORT_GUIDS
 * Asks for paths between random ports, one after another. Prints the answers, the failures, and the milliseconds within
 * which 99% were over. */
#include <infiniband/mad.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MOST_PORTS = 49152, MOST_QUERIES = 1 << 22 };
static uint64_t guids[MOST_PORTS];
static double waits[MOST_QUERIES];

static double now(void) {
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    return (double)clock.tv_sec + (double)clock.tv_nsec / 1e9;
}

static int compare(const void* a, const void* b) {
    return (*(const double*)a > *(const double*)b) - (*(const double*)a < *(const double*)b);
}

static void choose_gid(ibmad_gid_t gid, size_t ports) {
    mad_set_field64(gid, 0, IB_GID_PREFIX_F, IB_DEFAULT_SUBN_PREFIX);
    mad_set_field64(gid, 0, IB_GID_GUID_F, guids[random() % ports]);
}

int main(int argc, char** argv) {
    size_t ports = 0;
    for (char line[64]; ports < MOST_PORTS && fgets(line, sizeof line, stdin);)
        guids[ports++] = strtoull(line, NULL, 16);
    int classes[] = {IB_SMI_CLASS, IB_SMI_DIRECT_CLASS, IB_SA_CLASS};
    struct ibmad_port* port = argc == 2 && ports > 0 ? mad_rpc_open_port(NULL, 0, classes, 3) : NULL;
    ib_portid_t manager = {0};
    if (!port || ib_resolve_smlid_via(&manager, 0, port) < 0) return 1;

    size_t queries = 0;
    size_t failures = 0;
    for (const double end = now() + strtod(argv[1], NULL); queries < MOST_QUERIES && now() < end;) {
        ibmad_gid_t from;
        ibmad_gid_t to;
        uint8_t answer[IB_MAD_SIZE];
        choose_gid(from, ports);
        choose_gid(to, ports);
        const double asked = now();
        failures += ib_path_query_via(port, from, to, &manager, answer) < 0;
        waits[queries++] = now() - asked;
    }
    qsort(waits, queries, sizeof *waits, compare);
    printf("%zu %zu %.3f\n", queries - failures, failures, waits[queries * 99 / 100] * 1000);
    mad_rpc_close_port(port);
    return 0;
}

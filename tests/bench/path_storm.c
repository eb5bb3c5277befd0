/* usage: weft-path-storm SECONDS [lid] < PORTS
 * Asks for paths between random ports, with 16 questions under way. PORTS are GUIDs, or else LIDs, in hexadecimal.
 * Prints the answers, the failures, and the milliseconds within which 99% were over. */
#include <infiniband/mad.h>
#include <infiniband/umad.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MOST_PORTS = 49152, MOST_QUERIES = 1 << 22, UNDER_WAY = 16, PATIENCE_MS = 60000 };
static uint64_t addresses[MOST_PORTS];
/* By query: when it was asked, and later how long it took. */
static double waits[MOST_QUERIES];

static double now(void) {
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    return (double)clock.tv_sec + (double)clock.tv_nsec / 1e9;
}

static int compare(const void* a, const void* b) {
    return (*(const double*)a > *(const double*)b) - (*(const double*)a < *(const double*)b);
}

static int ask(struct ibmad_port* port, ib_portid_t* manager, size_t ports, int by_lid, uint32_t number) {
    enum { DGID_AT = 8, SGID_AT = 24, BOTH_GIDS = 0xc, BOTH_LIDS = 0x30 };
    uint8_t record[IB_SA_DATA_SIZE] = {0};
    for (uint8_t* gid = record + DGID_AT; gid <= record + SGID_AT; gid += SGID_AT - DGID_AT) {
        mad_set_field64(gid, 0, IB_GID_PREFIX_F, IB_DEFAULT_SUBN_PREFIX);
        mad_set_field64(gid, 0, IB_GID_GUID_F, addresses[random() % ports]);
    }
    mad_set_field(record, 0, IB_SA_PR_DLID_F, (uint16_t)addresses[random() % ports]);
    mad_set_field(record, 0, IB_SA_PR_SLID_F, (uint16_t)addresses[random() % ports]);
    ib_rpc_t query = {.mgtclass = IB_SA_CLASS,
                      .method = IB_MAD_METHOD_GET,
                      .attr = {IB_SA_ATTR_PATHRECORD, 0},
                      .dataoffs = IB_SA_DATA_OFFS,
                      .datasz = sizeof record,
                      .trid = number + 1,
                      .mask = by_lid ? BOTH_LIDS : BOTH_GIDS};
    uint64_t packet[2 * IB_MAD_SIZE / 8] = {0};
    waits[number] = now();
    const int length = mad_build_pkt(packet, &query, manager, NULL, record);
    return umad_send(mad_rpc_portid(port), mad_rpc_class_agent(port, IB_SA_CLASS), packet, length, PATIENCE_MS, 0);
}

int main(int argc, char** argv) {
    size_t ports = 0;
    for (char line[64]; ports < MOST_PORTS && fgets(line, sizeof line, stdin);)
        addresses[ports++] = strtoull(line, NULL, 16);
    int classes[] = {IB_SMI_CLASS, IB_SMI_DIRECT_CLASS, IB_SA_CLASS};
    struct ibmad_port* port = argc >= 2 && ports > 0 ? mad_rpc_open_port(NULL, 0, classes, 3) : NULL;
    ib_portid_t manager = {0};
    if (!port || ib_resolve_smlid_via(&manager, 0, port) < 0) return 1;

    manager.qp = 1;
    manager.qkey = IB_DEFAULT_QP1_QKEY;

    size_t queries = 0;
    size_t failures = 0;
    const double end = now() + strtod(argv[1], NULL);
    for (size_t over = 0;; ++over) {
        while (queries < over + UNDER_WAY && queries < MOST_QUERIES && now() < end)
            if (ask(port, &manager, ports, argc > 2, queries++) < 0) return 1;
        if (over == queries) break;
        uint64_t packet[2 * IB_MAD_SIZE / 8];
        int length = IB_MAD_SIZE;
        if (umad_recv(mad_rpc_portid(port), packet, &length, PATIENCE_MS) < 0) return 1;
        const uint32_t number = (uint32_t)mad_get_field64(umad_get_mad(packet), 0, IB_MAD_TRID_F) - 1;
        if (number >= queries) return 1;
        waits[number] = now() - waits[number];
        failures += umad_status(packet) != 0 || mad_get_field(umad_get_mad(packet), 0, IB_MAD_STATUS_F) != 0;
    }
    qsort(waits, queries, sizeof *waits, compare);
    printf("%zu %zu %.3f\n", queries - failures, failures, waits[queries * 99 / 100] * 1000);
    mad_rpc_close_port(port);
    return 0;
}

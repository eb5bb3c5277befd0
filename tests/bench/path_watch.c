/* usage: weft-path-watch SECONDS
 * Asks for a path every 10 ms, from the manager that its port names at that moment. Prints "asking" after the first
 * answer, and ends SECONDS after the first from another manager. It then prints the longest time without a path in
 * milliseconds, the queries that got no path, and all queries. */
#include <infiniband/mad.h>
#include <infiniband/umad.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* The patience is Linux's. */
enum { INTERVAL_MS = 10, PATIENCE_MS = 1000, LONGEST_RUN_MS = 300000 };

struct Watch {
    double last_answer;
    double longest_gap;
    /* 0 until another manager has answered. */
    double changed_at;
    int first_manager;
    unsigned asked;
    unsigned over;
    unsigned lost;
};

static double now_ms(void) {
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    return (double)clock.tv_sec * 1e3 + (double)clock.tv_nsec / 1e6;
}

/* The destination is any LID that no event of the benchmark touches. */
static int ask(struct ibmad_port* own, struct ibmad_port* port, struct Watch* watch) {
    enum { BOTH_LIDS = 0x30, DESTINATION = 100 };
    uint8_t info[IB_SMP_DATA_SIZE] = {0};
    ib_portid_t self = {0};
    if (!smp_query_via(info, &self, IB_ATTR_PORT_INFO, 0, 0, own)) return -1;
    ib_portid_t manager = {.lid = (int)mad_get_field(info, 0, IB_PORT_SMLID_F),
                           .sl = (uint8_t)mad_get_field(info, 0, IB_PORT_SMSL_F),
                           .qp = 1,
                           .qkey = IB_DEFAULT_QP1_QKEY};
    uint8_t record[IB_SA_DATA_SIZE] = {0};
    mad_set_field(record, 0, IB_SA_PR_SLID_F, mad_get_field(info, 0, IB_PORT_LID_F));
    mad_set_field(record, 0, IB_SA_PR_DLID_F, DESTINATION);
    ++watch->asked;
    ib_rpc_t query = {.mgtclass = IB_SA_CLASS,
                      .method = IB_MAD_METHOD_GET,
                      .attr = {IB_SA_ATTR_PATHRECORD, 0},
                      .dataoffs = IB_SA_DATA_OFFS,
                      .datasz = sizeof record,
                      .trid = watch->asked,
                      .mask = BOTH_LIDS};
    uint64_t packet[2 * IB_MAD_SIZE / 8] = {0};
    const int length = mad_build_pkt(packet, &query, &manager, NULL, record);
    return umad_send(mad_rpc_portid(port), mad_rpc_class_agent(port, IB_SA_CLASS), packet, length, PATIENCE_MS, 0);
}

static void listen_for(struct ibmad_port* port, int milliseconds, struct Watch* watch) {
    uint64_t packet[2 * IB_MAD_SIZE / 8];
    int length = IB_MAD_SIZE;
    if (umad_recv(mad_rpc_portid(port), packet, &length, milliseconds) < 0) return;
    ++watch->over;
    if (umad_status(packet) != 0 || mad_get_field(umad_get_mad(packet), 0, IB_MAD_STATUS_F) != 0) {
        ++watch->lost;
        return;
    }
    const double now = now_ms();
    const int manager = umad_get_mad_addr(packet)->lid;
    if (watch->first_manager == 0) {
        watch->first_manager = manager;
        watch->last_answer = now;
        puts("asking");
        fflush(stdout);
    }
    if (manager != watch->first_manager && watch->changed_at == 0) watch->changed_at = now;
    if (now - watch->last_answer > watch->longest_gap) watch->longest_gap = now - watch->last_answer;
    watch->last_answer = now;
}

int main(int argc, char** argv) {
    int classes[] = {IB_SMI_CLASS, IB_SMI_DIRECT_CLASS, IB_SA_CLASS};
    /* A handle of its own, since a query of our port would drop the SA's answers. */
    struct ibmad_port* own = argc == 2 ? mad_rpc_open_port(NULL, 0, classes, 2) : NULL;
    struct ibmad_port* port = own ? mad_rpc_open_port(NULL, 0, &classes[2], 1) : NULL;
    if (!port) return 1;
    const double lasts = strtod(argv[1], NULL) * 1000;
    const double start = now_ms();
    struct Watch watch = {0};
    while (watch.changed_at == 0 || watch.last_answer < watch.changed_at + lasts) {
        if (now_ms() - start > LONGEST_RUN_MS || ask(own, port, &watch) < 0) return 1;
        const double next = now_ms() + INTERVAL_MS;
        while (now_ms() < next) listen_for(port, 1, &watch);
    }
    const double end = now_ms() + 2 * PATIENCE_MS;
    while (watch.over < watch.asked && now_ms() < end) listen_for(port, INTERVAL_MS, &watch);
    printf("%.0f %u %u\n", watch.longest_gap, watch.lost + watch.asked - watch.over, watch.asked);
    mad_rpc_close_port(port);
    mad_rpc_close_port(own);
    return 0;
}

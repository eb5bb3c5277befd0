// Resolves an address and a route through the kernel's rdma_cm, as an MPI runtime does before it connects.
//
//   rdma_resolve ADDRESS PORT          prints the path
//   rdma_resolve ADDRESS PORT repeat   starts one every 50 ms until SIGTERM, and prints the outcome of each
//
// It uses /dev/infiniband/rdma_cm directly, since librdmacm works only on devices that have user verbs.
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <poll.h>
#include <rdma/rdma_user_cm.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

// The kernel's events, which no header of its own exports.
enum { ADDRESS_RESOLVED, ADDRESS_ERROR, ROUTE_RESOLVED, ROUTE_ERROR };
// The kernel repeats a query after each tenth of the timeout, which is long so that a busy machine does not reach it.
enum { TIMEOUT_MS = 20000, INTERVAL_MS = 50, RELIABLE_CONNECTION = 2 };

static int device;
static struct sockaddr_in6 destination;
static unsigned under_way;
static volatile sig_atomic_t is_stopping;

static void stop(int signal_number) { is_stopping = signal_number; }

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/// Returns 0 or an errno.
static int command(unsigned number, const void* request, size_t size, size_t response_size) {
    struct {
        struct rdma_ucm_cmd_hdr header;
        char request[sizeof(struct rdma_ucm_resolve_ip)];
    } message = {{number, size, response_size}, {0}};
    // NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.*): glibc has no memcpy_s.
    memcpy(message.request, request, size);
    return write(device, &message, sizeof message.header + size) < 0 ? errno : 0;
}

static void insist(int error, const char* what) {
    if (error == 0) return;
    // NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.*): glibc has no fprintf_s.
    fprintf(stderr, "rdma_resolve: cannot %s: %s\n", what, strerror(error));
    exit(2);
}

static void print_path(unsigned id) {
    struct rdma_ucm_query_route_resp route = {0};
    const struct rdma_ucm_query query = {.response = (uintptr_t)&route, .id = id};
    insist(command(RDMA_USER_CM_CMD_QUERY_ROUTE, &query, sizeof query, sizeof route), "read a route");
    const struct ib_user_path_rec* path = route.ib_route;
    printf("[%.3f] resolved slid=%u dlid=%u sl=%u pkey=%#x mtu=%u\n", now(), ntohs(path->slid), ntohs(path->dlid),
           path->sl, ntohs(path->pkey), 128U << path->mtu);
}

static void finish(unsigned id, const char* step, int error) {
    if (error)
        printf("[%.3f] failed %s: %s\n", now(), step, strerror(error));
    else
        print_path(id);
    struct rdma_ucm_destroy_id_resp response;
    const struct rdma_ucm_destroy_id destroy = {.response = (uintptr_t)&response, .id = id};
    insist(command(RDMA_USER_CM_CMD_DESTROY_ID, &destroy, sizeof destroy, sizeof response), "destroy an ID");
    --under_way;
}

static void begin(void) {
    struct rdma_ucm_create_id_resp created = {0};
    const struct rdma_ucm_create_id create = {
        .uid = 1, .response = (uintptr_t)&created, .ps = RDMA_PS_TCP, .qp_type = RELIABLE_CONNECTION};
    insist(command(RDMA_USER_CM_CMD_CREATE_ID, &create, sizeof create, sizeof created), "create an ID");
    ++under_way;
    const struct rdma_ucm_resolve_ip resolve = {.dst_addr = destination, .id = created.id, .timeout_ms = TIMEOUT_MS};
    const int error = command(RDMA_USER_CM_CMD_RESOLVE_IP, &resolve, sizeof resolve, 0);
    if (error) finish(created.id, "to ask for the address", error);
}

/// Between a port's event and the work that it queues, the kernel has no address for the SA, whatever the manager does.
static int ask_for_route(unsigned id) {
    const struct rdma_ucm_resolve_route resolve = {.id = id, .timeout_ms = TIMEOUT_MS};
    int error = command(RDMA_USER_CM_CMD_RESOLVE_ROUTE, &resolve, sizeof resolve, 0);
    for (int waited = 0; error == EAGAIN && waited < TIMEOUT_MS; waited += INTERVAL_MS) {
        printf("[%.3f] postponed by the client's kernel\n", now());
        usleep(INTERVAL_MS * 1000);
        error = command(RDMA_USER_CM_CMD_RESOLVE_ROUTE, &resolve, sizeof resolve, 0);
    }
    return error;
}

static void take_event(void) {
    struct rdma_ucm_event_resp event = {0};
    const struct rdma_ucm_get_event get = {.response = (uintptr_t)&event};
    insist(command(RDMA_USER_CM_CMD_GET_EVENT, &get, sizeof get, sizeof event), "read an event");
    if (event.event == ADDRESS_RESOLVED) {
        const int error = ask_for_route(event.id);
        if (error) finish(event.id, "to ask for the route", error);
    } else if (event.event <= ROUTE_ERROR) {
        finish(event.id, event.event == ADDRESS_ERROR ? "the address" : "the route", -(int)event.status);
    } else {
        insist(EPROTO, "understand an event");
    }
}

int main(int argc, char** argv) {
    struct addrinfo* found = NULL;
    const struct addrinfo numeric = {.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV};
    if (argc < 3 || argc > 4 || getaddrinfo(argv[1], argv[2], &numeric, &found) != 0) {
        fputs("usage: rdma_resolve ADDRESS PORT [repeat]\n", stderr);
        return 2;
    }
    // NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.*): glibc has no memcpy_s.
    memcpy(&destination, found->ai_addr, found->ai_addrlen);
    freeaddrinfo(found);
    device = open("/dev/infiniband/rdma_cm", O_RDWR | O_CLOEXEC);
    insist(device < 0 ? errno : 0, "open /dev/infiniband/rdma_cm");
    setlinebuf(stdout);
    if (argc == 4) signal(SIGTERM, stop);

    for (double next = 0; !is_stopping || under_way > 0;) {
        if (!is_stopping && now() >= next) {
            next = now() + INTERVAL_MS / 1e3;
            begin();
            if (argc == 3) is_stopping = true;
        }
        const int wait_ms = is_stopping ? INTERVAL_MS : (int)((next - now()) * 1e3) + 1;
        struct pollfd events = {device, POLLIN, 0};
        if (poll(&events, 1, wait_ms > 0 ? wait_ms : 0) > 0) take_event();
    }
    return 0;
}

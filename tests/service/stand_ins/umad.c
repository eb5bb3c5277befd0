/* A libibumad to preload, for a host with an Ethernet device and then an InfiniBand one on which nothing answers.
 * With UMAD_VIRTUAL_FUNCTION the first is an InfiniBand port with IsSMdisabled instead.
 * UMAD_REFUSAL is an errno with which to refuse every registration. It covers each call that would reach a device. */
#include <errno.h>
#include <infiniband/umad.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct umad_device_node second = {.ca_name = "mlx5_1"};
static struct umad_device_node first = {.next = &second, .ca_name = "mlx5_0"};
static umad_port_t ethernet = {.ca_name = "mlx5_0", .portnum = 1, .state = 4, .link_layer = "Ethernet"};
static umad_port_t virtual_function = {.ca_name = "mlx5_0", .portnum = 1, .state = 4, .link_layer = "InfiniBand"};
static umad_port_t infiniband = {.ca_name = "mlx5_1", .portnum = 1, .state = 2, .link_layer = "InfiniBand"};

/* NOLINTBEGIN(misc-unused-parameters): the library dictates them, and C wants them named. */
int umad_init(void) { return 0; }
struct umad_device_node* umad_get_ca_device_list(void) {
    return &first;
}
void umad_free_ca_device_list(struct umad_device_node* head) {}
int umad_release_ca(umad_ca_t* ca) { return 0; }
int umad_close_port(int port) { return 0; }
int umad_unregister(int port, int agent) { return 0; }
int umad_send(int port, int agent, void* umad, int length, int timeout_ms, int retries) { return 0; }

int umad_get_ca(const char* name, umad_ca_t* ca) {
    ethernet.port_guid = htobe64(0xe1);
    infiniband.port_guid = htobe64(0x1b);
    virtual_function.port_guid = htobe64(0xf1);
    virtual_function.capmask = htobe32(1U << 10);
    umad_port_t* unusable = getenv("UMAD_VIRTUAL_FUNCTION") ? &virtual_function : &ethernet;
    ca->numports = 1;
    ca->ports[1] = strcmp(name, ethernet.ca_name) == 0 ? unusable : &infiniband;
    return 0;
}

int umad_open_port(const char* ca_name, int portnum) {
    printf("umad: opened %s port %d\n", ca_name, portnum);
    fflush(stdout);
    return 1000;
}

int umad_register(int portid, int mgmt_class, int mgmt_version, uint8_t rmpp_version,
                  long method_mask[16 / sizeof(long)]) {
    const char* refusal = getenv("UMAD_REFUSAL");
    if (!refusal) return mgmt_class;
    errno = atoi(refusal);
    return -EPERM;
}

int umad_get_issm_path(const char* ca_name, int portnum, char path[], int max) {
    /* NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.*): glibc has no snprintf_s. */
    snprintf(path, max, "/dev/null");
    return 0;
}

/* Keeps the test's lines out of the host's log, and shows them. */
void syslog(int priority, const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    printf("syslog: ");
    vprintf(format, arguments);
    printf("\n");
    fflush(stdout);
    va_end(arguments);
}

int umad_recv(int port, void* umad, int* length, int timeout_ms) {
    usleep(timeout_ms * 1000);
    return -ETIMEDOUT;
}
/* NOLINTEND(misc-unused-parameters) */

/* A libibumad to preload, for a host with an Ethernet device and then an InfiniBand one on which nothing answers.
 * With UMAD_VIRTUAL_FUNCTION the first is an InfiniBand port with IsSMdisabled instead.
 * With UMAD_SPLIT the second keeps QP0 on the device smi0, which is missing if the value is "bare".
 * UMAD_REFUSAL is an errno with which to refuse every registration. It covers each call that would reach a device. */
#include <errno.h>
#include <infiniband/umad.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

static struct umad_device_node third = {.ca_name = "smi0"};
static struct umad_device_node second = {.ca_name = "mlx5_1"};
static struct umad_device_node first = {.next = &second, .ca_name = "mlx5_0"};
static umad_port_t ethernet = {.ca_name = "mlx5_0", .portnum = 1, .state = 4, .link_layer = "Ethernet"};
static umad_port_t virtual_function = {.ca_name = "mlx5_0", .portnum = 1, .state = 4, .link_layer = "InfiniBand"};
static umad_port_t infiniband = {.ca_name = "mlx5_1", .portnum = 1, .state = 2, .link_layer = "InfiniBand"};
static umad_port_t dead_plane = {.ca_name = "smi0", .portnum = 1, .state = 1, .link_layer = "InfiniBand"};
static umad_port_t live_plane = {.ca_name = "smi0", .portnum = 2, .state = 2, .link_layer = "InfiniBand"};
enum { ADAPTER = 1000, SMI_DEVICE };

static bool is_smi_device(const char* name) { return strcmp(name, third.ca_name) == 0; }

/* NOLINTBEGIN(misc-unused-parameters): the library dictates them, and C wants them named. */
int umad_init(void) { return 0; }
struct umad_device_node* umad_get_ca_device_list(void) {
    const char* split = getenv("UMAD_SPLIT");
    second.next = split && strcmp(split, "bare") != 0 ? &third : NULL;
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
    infiniband.capmask = getenv("UMAD_SPLIT") ? virtual_function.capmask : 0;
    if (is_smi_device(name)) {
        dead_plane.port_guid = live_plane.port_guid = infiniband.port_guid;
        ca->numports = 2;
        ca->ports[1] = &dead_plane;
        ca->ports[2] = &live_plane;
        return 0;
    }
    umad_port_t* unusable = getenv("UMAD_VIRTUAL_FUNCTION") ? &virtual_function : &ethernet;
    ca->numports = 1;
    ca->ports[1] = strcmp(name, ethernet.ca_name) == 0 ? unusable : &infiniband;
    return 0;
}

int umad_open_port(const char* ca_name, int portnum) {
    printf("umad: opened %s port %d\n", ca_name, portnum);
    fflush(stdout);
    return is_smi_device(ca_name) ? SMI_DEVICE : ADAPTER;
}

int umad_register(int portid, int mgmt_class, int mgmt_version, uint8_t rmpp_version,
                  long method_mask[16 / sizeof(long)]) {
    const char* refusal = getenv("UMAD_REFUSAL");
    const bool needs_qp0 = mgmt_class == 0x01 || mgmt_class == 0x81;
    const bool lacks_qp = getenv("UMAD_SPLIT") && needs_qp0 != (portid == SMI_DEVICE);
    if (!refusal && !lacks_qp) return mgmt_class;
    errno = refusal ? (int)strtol(refusal, NULL, 10) : EPROTONOSUPPORT;
    return -EPERM;
}

int umad_get_issm_path(const char* ca_name, int portnum, char path[], int max) {
    if (getenv("UMAD_SPLIT") && !is_smi_device(ca_name)) return -ENODEV;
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

/* The same for the journal: an entry is one line, with a bar on either side of each field. */
int sd_journal_sendv(const struct iovec* fields, int count) {
    printf("journal: |");
    for (int i = 0; i < count; ++i) printf("%.*s|", (int)fields[i].iov_len, (const char*)fields[i].iov_base);
    printf("\n");
    fflush(stdout);
    return 0;
}

int umad_recv(int port, void* umad, int* length, int timeout_ms) {
    usleep(timeout_ms * 1000);
    return -ETIMEDOUT;
}
/* NOLINTEND(misc-unused-parameters) */

// An adapter that has QP0 and issm on one device, and QP1 on another. The stand-in refuses each on the wrong one.
#include "tests/service/host.hpp"

namespace weft {
namespace {

TEST_CASE_METHOD(Host, "a split adapter is one port: SMPs go by a plane that has a link, and the SA by the parent") {
    write("weft.yaml", GENERATE("", "guid: 0x1b\n"));
    Socket systemd = play_systemd();
    Process& daemon = start_on_stand_in_device({"UMAD_SPLIT=1", "UMAD_VIRTUAL_FUNCTION=1"});
    REQUIRE_FALSE(systemd.receive_through("READY=1").empty());
    CHECK_THAT(daemon.out(), contains("umad: opened smi0 port 2") && contains("umad: opened mlx5_1 port 1") &&
                                 !contains("smi0 port 1") && !contains("mlx5_0"));
    const Json status = ask({"status", "-g", "0x1b"});
    CHECK(status["port"]["device"] == "smi0");
    CHECK(status["problems"].empty());
    check_refusal(start_on_stand_in_device(), "another weftd is running on smi0 port 2");
    daemon.signal(SIGTERM);
    CHECK(daemon.exit_status() == 0);
}

TEST_CASE_METHOD(Host, "a split adapter without its SMI device is refused, with the command that adds it") {
    write("weft.yaml", GENERATE("", "guid: 0x1b\n"));
    check_refusal(start_on_stand_in_device({"UMAD_SPLIT=bare"}), "rdma dev add smi0 type SMI parent mlx5_1");
}

}  // namespace
}  // namespace weft

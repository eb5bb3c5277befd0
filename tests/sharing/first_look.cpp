#include "tests/sharing/pair.hpp"

namespace weft {
namespace {

TEST_CASE("links that go down and come back while a new master first looks are routed over", "[long]") {
    for (unsigned moment = 1; moment < 140; moment += 3) {
        INFO("at SMP " << moment);
        Lab lab("mesh:size=2x4,hosts=1");
        ManagerHost& manager = lab.bring_up(lab_settings({"updn"}));
        unsigned count = 0;
        Timer bounce(lab.clock);
        lab.network.watch([&](const sim::ServedSmp&) {
            if (++count != moment) return;
            bounce.start(0s, [&] {
                for (const PortRef port : lab.as_built.linked_ports(lab.node("sw-0-2"))) {
                    lab.network.cut(port);
                    lab.restore(port);
                }
            });
        });
        manager.start();
        lab.run_for(40s);
        CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
    }
}

}  // namespace
}  // namespace weft

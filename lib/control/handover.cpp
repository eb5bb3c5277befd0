#include "control/orders.hpp"
#include "model/hosts.hpp"

namespace weft::control {

Guid find_heir(const Request& request) {
    require_master(request.status);
    const std::string text = request.text_or("node", "");
    if (text.empty()) return 0;
    const std::vector<PeerManager>& peers = request.status.peers;
    const auto is_peer = [&](Guid guid) { return std::ranges::count(peers, guid, &PeerManager::guid) > 0; };
    const Fabric& fabric = request.subnet().fabric();
    std::vector<Guid> heirs;
    bool is_own = false;
    for (const std::vector<PortRef>& host : find_hosts(fabric, text)) {
        for (const PortRef port : host) {
            if (is_peer(fabric[port].guid)) heirs.push_back(fabric[port].guid);
            is_own |= port == fabric.local;
        }
    }
    if (heirs.empty() && is_own) fail("{} is the master already", quote(text));
    if (heirs.empty()) fail("no subnet manager runs on {}; see weftctl managers", quote(text));
    if (heirs.size() > 1) fail("several subnet managers run on {}; give the port GUID of one", quote(text));
    return heirs.front();
}

}  // namespace weft::control

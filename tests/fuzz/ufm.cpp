#include "tests/fuzz/ufm.hpp"

#include <nlohmann/json.hpp>

#include "credentials/users.hpp"
#include "daemon/servers/ufm_routes.hpp"
#include "tests/lab/lab.hpp"

namespace weft::fuzz {
namespace {

/// The password is "secret".
constexpr const char* kUsersFile =
    "admin:$6$rounds=1000$weftweft$b4IE4FTNrVhKT2ye7EjUoMvS/eXgXtJasaFB"
    "zT4N8szEptUu1gJ.fVS7J7y.HFgbz5WCblBWZzcDzRSJUnUJx1";

struct UfmSite {
    Lab lab{"fat-tree:leaves=1,spines=0,hosts=3"};
    ManagerHost& sm = lab.bring_up(lab_settings({"updn"}));
};

http::Request read_in_pieces(std::string_view input) {
    const std::size_t piece = input.size() % 2 == 0 ? http::kLongestHeader : 1 + input.size() % 61;
    http::RequestReader reader(ufm::kLongestBody);
    for (std::size_t at = 0; at < input.size(); at += piece) {
        if (!reader.take(input.substr(at, piece))) continue;
        if (const auto& refused = reader.refused()) fail("refused with {}", refused->code);
        return reader.release();
    }
    fail("the request is cut short");
}

/// On a fabric of its own, so that no input depends on an earlier one.
http::Reply carry_out(const ufm::Answer& answer) {
    UfmSite site;
    std::vector<http::Reply> replies;
    answer.order(*site.sm.operator->(), [&](http::Reply reply) { replies.push_back(std::move(reply)); });
    site.lab.run_until_quiet();
    if (replies.size() != 1 || replies[0].code != 200) throw std::logic_error("a sound order is not carried out");
    try {
        site.sm.stop();
        site.sm.start();
    } catch (const Error& error) {
        throw std::logic_error(fmt::format("an order keeps the manager from starting: {}", error.what()));
    }
    return replies[0];
}

}  // namespace

void take_ufm_request(const std::string& input) {
    static const credentials::Users users(TextFile{"users", kUsersFile});
    static const UfmSite unchanged;
    const http::Request request = read_in_pieces(input);
    // Without the header the routes are reached all the same, and many times faster.
    if (!request.authorization.empty() && !users.admit(request.authorization)) fail("the login is wrong");
    const ufm::Answer answer = ufm::answer(request, "admin", unchanged.sm->status());
    const http::Reply reply = answer.order ? carry_out(answer) : answer.reply;
    if (!nlohmann::json::accept(reply.body)) throw std::logic_error("the answer is not JSON");
    if (reply.code != 200) fail("refused with {}", reply.code);
}

}  // namespace weft::fuzz

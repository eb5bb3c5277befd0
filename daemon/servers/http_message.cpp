#include "daemon/servers/http_message.hpp"

#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

#include "control/commands.hpp"

namespace weft::http {

namespace beast = boost::beast::http;

Reply refusal(unsigned code, std::string_view cause) { return {code, kJson, control::error_answer(cause)}; }

Reply wrong_method(std::string methods, std::string_view cause) {
    Reply reply = refusal(405, cause);
    reply.headers.emplace_back("Allow", std::move(methods));
    return reply;
}

struct RequestReader::Parser {
    beast::request_parser<beast::string_body> state;
};

RequestReader::RequestReader(std::size_t longest_body)
    : parser_(std::make_unique<Parser>()), longest_body_(longest_body) {
    parser_->state.header_limit(kLongestHeader);
    parser_->state.body_limit(longest_body);
}

RequestReader::~RequestReader() = default;

bool RequestReader::take(std::string_view bytes) {
    unparsed_ += bytes;
    parse();
    return refused_ || parser_->state.is_done();
}

void RequestReader::parse() {
    auto& parser = parser_->state;
    while (!unparsed_.empty() && !refused_ && !parser.is_done()) {
        const bool is_in_header = !parser.is_header_done();
        boost::system::error_code error;
        const std::size_t used = parser.put(boost::asio::buffer(unparsed_), error);
        unparsed_.erase(0, used);
        parsed_bytes_ += used;
        const bool needs_more = error == beast::error::need_more;
        // Beast's own limit starts anew with each piece.
        if (error == beast::error::header_limit || (is_in_header && parsed_bytes_ > kLongestHeader))
            refused_ = refusal(431, fmt::format("a request's header may have {} bytes at most", kLongestHeader));
        else if (error == beast::error::body_limit)
            refused_ = refusal(413, fmt::format("a request's body may have {} bytes at most", longest_body_));
        else if (error && !needs_more)
            refused_ = refusal(400, "this is not an HTTP request that Weft takes");
        else if (parser.is_header_done() && parser.chunked())
            refused_ = refusal(411, "a body needs a Content-Length");
        if (needs_more) return;
    }
}

Request RequestReader::release() {
    auto message = parser_->state.release();
    return {std::string(message.method_string()),
            std::string(message.target()),
            std::string(message[beast::field::host]),
            std::string(message[beast::field::authorization]),
            std::move(message.body()),
            message.count(beast::field::origin) > 0};
}

}  // namespace weft::http

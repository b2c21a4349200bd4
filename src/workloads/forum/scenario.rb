# frozen_string_literal: true

start do
  reply = post "/session", form: { name: "user#{client % 100}" }
  @headers = { "X-CSRF-Token" => JSON.parse(reply.body).fetch("token") }
end

action("list topics", weight: 3) { get "/topics#{pick(["", ".json"])}?page=#{rand(5)}" }
action("read a topic", weight: 5) { get "/topics/#{rand(1..200)}#{pick(["", ".json"])}" }
action("save a draft") { put "/topics/#{rand(1..200)}/draft", json: { body: "Hmm. " * rand(1..40) }, headers: @headers }
action("post a reply") do
  post "/topics/#{rand(1..200)}/posts", form: { body: "Yes. " * rand(1..40) }, headers: @headers
end

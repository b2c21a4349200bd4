# frozen_string_literal: true

require_relative "../../../errors"
require_relative "../../../processes/failure_report"
require_relative "../../../worker/probe"
require_relative "../../round_failure"

module Rubylab
  module Run
    module Meters
      # Puts a server that we started under load. The only address it knows is 127.0.0.1.
      module Load
        # What visitors do, from a few lines of the user's Ruby:
        #
        #   start { post "/session", form: { name: "user#{client}" } }
        #   action("read", weight: 5) { get "/topics/#{rand(1..100)}" }
        #
        # The blocks run inside a Client.
        class Scenario
          # @rbs @source: Definition::Source
          # @rbs @actions: Array[[Float, ^() -> void]]

          attr_reader :opening #: (^() -> void)?
          attr_reader :common_headers #: Hash[String, String]

          #: (Definition::Source) -> void
          def initialize(source)
            @source = source
            @actions = []
            @opening = nil
            @common_headers = {}
            explaining { instance_eval(source.text, source.file, source.line) }
            return unless @actions.empty?

            raise Error, "the scenario has no action; add one, such as action(\"home\") { get \"/\" }"
          end

          # For every request.
          #: (Hash[String, String]) -> void
          def headers(fields) = common_headers.merge!(fields)

          # Runs once for each client, before its first action.
          #: () { () -> void } -> void
          def start(&block)
            @opening = block
          end

          #: (String, ?weight: number) ?{ () -> void } -> void
          def action(name, weight: 1, &block)
            raise ArgumentError, "action #{name.inspect} needs a block" unless block
            raise ArgumentError, "action #{name.inspect} needs a weight above zero" unless weight.positive?

            @actions << [weight.to_f, block]
          end

          #: (Random) -> ^() -> void
          def pick(random)
            point = random.rand * @actions.sum(0.0, &:first)
            @actions.each do |weight, action|
              point -= weight
              return action if point.negative?
            end
            @actions.fetch(-1).last
          end

          # Turns a fault in the user's lines into one clear message.
          #: () { () -> void } -> void
          def explaining
            yield
          rescue RoundFailure
            raise
          rescue ScriptError, StandardError => e
            details = Processes::FailureReport.describe(Worker::Probe.causes(e), [@source])
            raise Error, "the scenario raised #{details}"
          end
        end
      end
    end
  end
end

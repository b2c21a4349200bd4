# frozen_string_literal: true

require_relative "../failure_report"
require_relative "../worker/probe"

module Rubylab
  # Puts a server that we started under load. The only address it knows is 127.0.0.1.
  module Load
    # What visitors do, from a few lines of the user's Ruby:
    #
    #   start { post "/session", form: { name: "user#{client}" } }
    #   action("read", weight: 5) { get "/topics/#{rand(1..100)}" }
    #
    # The blocks run inside a Client.
    class Scenario
      attr_reader :opening #: untyped

      #: (Source) -> void
      def initialize(source)
        @source = source
        @actions = [] #: Array[untyped]
        @opening = nil
        explaining { instance_eval(source.text, source.file, source.line) }
        raise Error, "the scenario has no action; add one, such as action(\"home\") { get \"/\" }" if @actions.empty?
      end

      # Runs once for each client, before its first action.
      #: () { () -> void } -> void
      def start(&block)
        @opening = block
      end

      #: (String, ?weight: untyped) ?{ () -> void } -> void
      def action(name, weight: 1, &block)
        raise ArgumentError, "action #{name.inspect} needs a block" unless block
        raise ArgumentError, "action #{name.inspect} needs a weight above zero" unless weight.positive?

        @actions << [weight, block]
      end

      #: (untyped) -> untyped
      def pick(random)
        point = random.rand * @actions.sum(&:first)
        (@actions.find { |weight, _| (point -= weight).negative? } || @actions.last).last
      end

      # Turns a fault in the user's lines into one clear message.
      #: () { () -> untyped } -> untyped
      def explaining
        yield
      rescue RoundFailure
        raise
      rescue ScriptError, StandardError => e
        raise Error, "the scenario raised #{FailureReport.describe(Worker::Probe.causes(e), [@source])}"
      end
    end
  end
end

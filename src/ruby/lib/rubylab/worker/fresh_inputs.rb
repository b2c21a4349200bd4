# frozen_string_literal: true

require_relative "reflection"
require_relative "snapshot"

module Rubylab
  module Worker
    # Puts back, before each call, the inputs that a pilot saw the code change. A second pilot proves that it worked.
    class FreshInputs
      # @rbs @inputs: Array[input]

      # While this is set, what the code adds to an input stays there, so that a leak can be seen.
      attr_accessor :keeps_growth #: bool

      # `changes` has what InputWatch found under any variant. The block makes one call of the code.
      #: (Binding, Hash[String, untyped], Hash[String, Symbol]) { () -> void } -> void
      def initialize(scope, values, changes)
        own = changes.select { |name, _| values.key?(name) }
        # An object builds some parts on its first use. Those are no growth, and must not be built again in every call.
        yield if own.all? { |name, how| how == :grows && !Reflection.kind?(values.fetch(name), *Snapshot::PLAIN) }
        @keeps_growth = false
        @inputs = own.map do |name, how|
          { how: how, snapshot: Snapshot.new(values.fetch(name)), assign: assignment(scope, name, values.fetch(name)) }
        end
        yield
        @inputs.each { |input| input[:snapshot].keep_changed }
        restore
      end

      #: () -> void
      def restore
        @inputs.each do |input|
          next if keeps_growth && input[:how] == :grows

          input[:snapshot].restore
          input[:assign]&.call
        end
      end

      private

      # For code that gives the variable another object, as `text += "x"` does. A constant has none.
      #: (Binding, String, untyped) -> (^() -> void)?
      def assignment(scope, name, value)
        source = "->(__value) { -> { #{name} = __value } }"
        scope.eval(source).call(value) if name !~ /\A[A-Z]/
      end
    end
  end
end

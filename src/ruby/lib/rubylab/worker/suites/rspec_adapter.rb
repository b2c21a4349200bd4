# frozen_string_literal: true

require_relative "session"

module Rubylab
  module Worker
    module Suites
      # Runs RSpec's examples in the order in which they were defined.
      module RSpecAdapter
        # Stands for one of RSpec's orderings.
        module AsDefined
          #: (Array[untyped]) -> Array[untyped]
          def self.order(items)
            items
          end
        end

        #: (Array[untyped]) { (Array[untyped]) -> Integer } -> Integer
        def self.run(groups)
          core = Object.const_get(:RSpec)::Core
          ordered = Object.const_get(:RSpec).world.example_groups & groups
          examples = ordered.flat_map(&:descendants).flat_map(&:filtered_examples)
          tests = examples.map { |each| [each, Session.test(each.metadata[:full_description], each.metadata[:block])] }
          Session.open(tests.to_h) do |session|
            layer = one_by_one(session, core::NullReporter)
            ordered.flat_map(&:descendants).each { |group| group.singleton_class.__send__(:prepend, layer) }
            yield ordered
          end
        end

        # The real reporter hears of no example, so that a failure does not end the run.
        #: (Session, untyped) -> Module
        def self.one_by_one(session, no_reporter)
          layer = Module.new #: untyped
          layer.__send__(:define_method, :ordering_strategy) { AsDefined }
          layer.__send__(:define_method, :run) do |reporter|
            group = self #: untyped
            group.descendant_filtered_examples.none? { |each| session.wants?(each) } || super(reporter) # steep:ignore
          end
          layer.__send__(:define_method, :run_examples) do |_reporter|
            group = self #: untyped
            group.filtered_examples.each { |each| session.serve(each) { RSpecAdapter.once(group, each, no_reporter) } }
          end
          layer
        end
        private_class_method :one_by_one

        #: (untyped, untyped, untyped) -> ending_of_test
        def self.once(group, example, reporter)
          instance = group.new(example.inspect_output)
          group.set_ivars(instance, group.before_context_ivars)
          example.run(instance, reporter)
          { passed: :passed, pending: :skipped }.fetch(example.execution_result.status) { example.exception.to_s }
        end

        #: (Array[untyped]) -> Integer
        def run_specs(groups)
          Session.possible? ? RSpecAdapter.run(groups) { |ordered| super(ordered) } : super # steep:ignore
        end
      end
    end
  end
end

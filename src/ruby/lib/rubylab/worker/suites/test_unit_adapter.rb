# frozen_string_literal: true

require_relative "session"

module Rubylab
  module Worker
    module Suites
      # Runs test-unit's tests in their usual order, or in that of their names where it would be random.
      module TestUnitAdapter
        #: [Outcome] (untyped) { () -> Outcome } -> Outcome
        def self.run(suite)
          cases = cases_in(suite)
          tests = cases.map { |test| [test.__id__, test_of(test)] }
          Session.open(tests.to_h) do |session|
            cases.each { |test| hand_over(test, session) }
            keep_wanted(suite, session)
            yield
          end
        end

        #: (untyped) -> Array[untyped]
        def self.cases_in(suite)
          suite.tests.sort_by!(&:name) if suite.test_case&.test_order == :random
          suite.tests.flat_map { |test| test.respond_to?(:tests) ? cases_in(test) : [test] }
        end

        #: (untyped) -> suite_test
        def self.test_of(test)
          Session.test("#{test.class.name}##{test.local_name}", test.class.instance_method(test.method_name))
        end

        #: (untyped, Session) -> void
        def self.keep_wanted(suite, session)
          suite.tests.select! do |test|
            next session.wants?(test.__id__) unless test.respond_to?(:tests)

            keep_wanted(test, session)
            test.tests.any?
          end
        end

        #: (untyped, Session) -> void
        def self.hand_over(test, session)
          unused = test.dup
          test.define_singleton_method(:run) do |*_|
            session.serve(test.__id__) { TestUnitAdapter.once(unused) }
          end
        end
        private_class_method :cases_in, :test_of, :keep_wanted, :hand_over

        # Each run has a copy of the test and a result of its own, so that a failure does not end the suite.
        #: (untyped) -> ending_of_test
        def self.once(unused)
          test = unused.dup
          test.instance_variable_set(:@internal_data, unused.instance_variable_get(:@internal_data).dup)
          result = Object.const_get(:Test)::Unit::TestResult.new
          test.run(result) { nil }
          return :skipped if result.omission_count.positive? || result.pending_count.positive?

          result.passed? ? :passed : result.faults.first.message.to_s
        end

        #: () -> untyped
        def run
          Session.possible? ? TestUnitAdapter.run(instance_variable_get(:@suite)) { super() } : super # steep:ignore
        end
      end
    end
  end
end

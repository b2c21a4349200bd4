# frozen_string_literal: true

require_relative "session"

module Rubylab
  module Worker
    module Suites
      # Runs Minitest's classes and their tests in the order of their names, and never in parallel.
      module MinitestAdapter
        # The number that a spec's `it` gets changes when another is put before it.
        NUMBER = /\Atest_\d{4}_/.freeze #: Regexp

        # For each class of tests.
        module Tests
          #: () -> Array[String]
          def runnable_methods
            super.sort # steep:ignore
          end
        end

        # `run_suite` and `run_test` are what this release calls a class's methods for all of its tests and for one.
        #: (Symbol, Symbol, untyped, untyped) -> void
        def self.run(run_suite, run_test, reporter, options)
          classes = Object.const_get(:Minitest)::Runnable.runnables.each_with_index.sort_by do |own, at|
            [own.name.to_s, at]
          end
          classes = classes.map(&:first).each { |own| own.singleton_class.__send__(:prepend, Tests) }
          tests = classes.flat_map { |own| own.runnable_methods.map { |name| [[own, name], test_of(own, name)] } }
          Session.open(tests.to_h) do |session|
            classes.select { |own| own.runnable_methods.any? { |name| session.wants?([own, name]) } }.each do |own|
              own.singleton_class.__send__(:prepend, one_by_one(run_test, session))
              own.__send__(run_suite, reporter, options)
            end
          end
        end

        #: (untyped, String) -> suite_test
        def self.test_of(owner, name)
          code = owner.instance_method(name) if owner.method_defined?(name)
          Session.test("#{owner}##{name.sub(NUMBER, "")}", code)
        end

        # The reporter hears of no test, so that a failure does not keep Rake from its next task.
        #: (Symbol, Session) -> Module
        def self.one_by_one(run_test, session)
          layer = Module.new #: untyped
          layer.__send__(:define_method, run_test) do |owner, name, *_|
            session.serve([owner, name]) do
              result = owner.new(name).run
              next :skipped if result.skipped?

              result.passed? ? :passed : result.failure.message.to_s
            end
          end
          layer
        end
        private_class_method :test_of, :one_by_one

        # Minitest 6.
        #: (untyped, untyped) -> void
        def run_all_suites(reporter, options)
          Session.possible? ? MinitestAdapter.run(:run_suite, :run, reporter, options) : super # steep:ignore
        end

        # Minitest 5.
        #: (untyped, untyped) -> void
        def __run(reporter, options)
          Session.possible? ? MinitestAdapter.run(:run, :run_one_method, reporter, options) : super # steep:ignore
        end
      end
    end
  end
end

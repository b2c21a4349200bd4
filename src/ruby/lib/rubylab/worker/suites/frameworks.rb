# frozen_string_literal: true

require_relative "minitest_adapter"
require_relative "rspec_adapter"
require_relative "test_unit_adapter"

module Rubylab
  module Worker
    # Runs a project's tests under the runner's orders, inside whatever command the project has for that.
    module Suites
      # Puts each adapter before its framework at the moment at which one of that framework's classes is defined.
      module Frameworks
        # For each class: the module that gets the adapter, whether for its own methods, and the adapter.
        ADAPTERS = {
          "Minitest::Runnable" => ["Minitest", true, MinitestAdapter],
          "RSpec::Core::Runner" => ["RSpec::Core::Runner", false, RSpecAdapter],
          "Test::Unit::UI::TestRunnerMediator" => ["Test::Unit::UI::TestRunnerMediator", false, TestUnitAdapter]
        }.freeze #: Hash[String, [String, bool, Module]]
        NAME_OF = Module.instance_method(:name) #: UnboundMethod

        # Unlike a TracePoint, this hook leaves the JITs alone.
        module Definitions
          private

          #: (Class) -> void
          def inherited(subclass)
            Frameworks.adapt(subclass)
            super # steep:ignore
          end
        end

        #: () -> void
        def self.install
          Object.singleton_class.__send__(:prepend, Definitions)
          return unless %i[Minitest RSpec Test].any? { |name| known?(name) }

          ObjectSpace.each_object(Class) do |known|
            adapt(known)
          end
        end

        #: (Class) -> void
        def self.adapt(defined)
          name, own_methods, adapter = ADAPTERS[NAME_OF.bind(defined).call]
          return unless name && adapter

          owner = Object.const_get(name)
          (own_methods ? owner.singleton_class : owner).__send__(:prepend, adapter)
        end

        #: (Symbol) -> bool
        def self.known?(name)
          Object.const_defined?(name)
        end
        private_class_method :known?
      end
    end
  end
end

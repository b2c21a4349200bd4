# frozen_string_literal: true

require_relative "gem_record"

module Rubylab
  module Worker
    module Tools
      # The versions among which RubyGems' own resolver may choose.
      class Resolver < Gem::Resolver::Set
        # @rbs @request: resolve_request
        # @rbs @reach: Symbol
        # @rbs @remote_set: untyped

        # Each is tried in turn: only what is at hand, the network for what is missing, and any version at all.
        REACHES = %i[at_hand missing any].freeze #: Array[Symbol]

        #: (resolve_request, ?Array[Symbol]) -> Array[choice]
        def self.resolve(request, reaches = REACHES)
          needs = request[:requirements].map { |name, versions| Gem::Dependency.new(name, *versions) }
          chosen = Gem::Resolver.new(needs, new(request, reaches.fetch(0))).resolve.map(&:spec)
          others = chosen.reject { |spec| request[:own].any? { |gem| gem[:name] == spec.name } }
          others.map { |spec| choice(spec) }
        rescue Gem::Exception
          reaches.size > 1 ? resolve(request, reaches.drop(1)) : raise
        end

        #: (untyped) -> choice
        def self.choice(found)
          installed = found.is_a?(Gem::Resolver::InstalledSpecification) && found.spec.loaded_from
          { name: found.name, version: found.version.to_s, installed: installed ? GemRecord.installed(found.spec) : nil,
            requirements: GemRecord.requirements(found) }
        end
        private_class_method :choice

        #: (resolve_request, Symbol) -> void
        def initialize(request, reach)
          super()
          @request = request
          @reach = reach
        end

        #: (untyped) -> Array[untyped]
        def find_all(need)
          own = @request[:own].find { |gem| gem[:name] == need.name }
          return matching([outlined(own)], need) if own

          chosen_before = [@request[:chosen][need.name]].compact.map { |gem| outlined(gem) }
          at_hand = allowed(installed(need.name) + chosen_before, need)
          return at_hand if @reach == :at_hand || (@reach == :missing && at_hand.any?)

          require_relative "compact_index"
          @remote_set ||= Gem::Resolver::BestSet.new
          at_hand + allowed(@remote_set.find_all(need).select { |spec| runs_here?(spec) }, need)
        end

        private

        #: (String) -> Array[untyped]
        def installed(name)
          specs = Gem::Specification.find_all_by_name(name).reject do |spec|
            spec.base_dir == Gem.default_dir && @request[:hidden].include?(spec.full_name)
          end
          specs.map { |spec| Gem::Resolver::InstalledSpecification.new(self, spec) }
        end

        #: (gem_outline) -> untyped
        def outlined(gem)
          spec = Gem::Specification.new(gem[:name], gem[:version])
          gem[:requirements].each { |name, versions| spec.add_dependency(name, *versions) }
          Gem::Resolver::InstalledSpecification.new(self, spec)
        end

        #: (Array[untyped], untyped) -> Array[untyped]
        def matching(specs, need)
          specs.select { |spec| need.requirement.satisfied_by?(spec.version) }
        end

        # The lock holds unless it is out of date, as when the gemspec has changed since. Where its version is not
        # installed, one that came with Ruby will do, unless the sides' locks differ on that gem.
        #: (Array[untyped], untyped) -> Array[untyped]
        def allowed(specs, need)
          limit = Gem::Requirement.new(*@request[:limits].fetch(need.name, []))
          locked = @request[:locked][need.name]
          version = locked && Gem::Version.new(locked)
          holds = version && @reach != :any && [limit, need.requirement].all? { |each| each.satisfied_by?(version) }
          within_limit = matching(specs, need).select { |spec| limit.satisfied_by?(spec.version) }
          return within_limit unless holds

          as_locked = within_limit.select { |spec| spec.version == version }
          return as_locked if as_locked.any? || @request[:disputed].include?(need.name)

          within_limit.select { |spec| came_with_ruby?(spec) }
        end

        #: (untyped) -> bool
        def came_with_ruby?(found)
          found.is_a?(Gem::Resolver::InstalledSpecification) && !found.spec.loaded_from.nil? &&
            found.spec.base_dir == Gem.default_dir
        end

        # An old RubyGems would choose a release that needs a newer Ruby.
        #: (untyped) -> bool
        def runs_here?(spec)
          !spec.respond_to?(:required_ruby_version) || spec.required_ruby_version.satisfied_by?(Gem.ruby_version)
        end
      end
    end
  end
end

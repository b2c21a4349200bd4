# frozen_string_literal: true

require "rubygems/remote_fetcher"

module Rubylab
  module Worker
    module Tools
      # The releases that a gem server has, asked for one gem at a time. The RubyGems of Rubies before 3.0 would ask
      # through an API that rubygems.org has retired, and then read its list of all gems, which takes a minute.
      class CompactIndex < Gem::Resolver::Set
        # @rbs @lines: Hash[String, Array[String]]

        # Takes the place of the retired API.
        module Sources
          #: () -> untyped
          def dependency_resolver_set
            source = self #: untyped
            CompactIndex.served_by?(source) ? CompactIndex.new(source) : super
          end
        end

        # `gem install --ignore-dependencies` comes this way before Ruby 2.7.
        module Searches
          #: (untyped, *bool) -> [Array[untyped], Array[untyped]]
          def spec_for_dependency(dependency, *)
            found = Gem::Resolver::BestSet.new.find_all(Gem::Resolver::DependencyRequest.new(dependency, nil))
            [found.select(&:installable_platform?).map { |release| [release.spec, release.source] }, []]
          end
        end

        attr_reader :source #: untyped

        #: () -> void
        def self.teach_old_rubygems
          return if Gem::Resolver::APISet.const_defined?(:GemParser)

          Gem::Source.prepend(Sources)
          Gem::SpecFetcher.prepend(Searches)
        end

        #: (untyped) -> bool
        def self.served_by?(source)
          Gem::RemoteFetcher.fetcher.fetch_path(source.uri + "./versions", nil, true) # rubocop:disable Style/StringConcatenation -- a URI
          true
        rescue Gem::RemoteFetcher::FetchError
          false
        end

        #: (untyped) -> void
        def initialize(source)
          super()
          @source = source
          @lines = {}
        end

        #: (untyped) -> Array[untyped]
        def find_all(need)
          releases = lines(need.name).map { |line| release(need.name, line) }
          releases.select { |each| need.dependency.match?(each.name, each.version, prerelease) }
        end

        private

        #: (String) -> Array[String]
        def lines(name)
          @lines[name] ||= Gem::RemoteFetcher.fetcher.fetch_path(source.uri + "./info/#{name}").lines.grep(/\|/)
        rescue Gem::RemoteFetcher::FetchError
          []
        end

        # From a line such as "1.2.0-java rack:>= 2&< 4,racc:~> 1.4|checksum:0a1b,ruby:>= 2.7".
        #: (String, String) -> untyped
        def release(name, line)
          label, gems, tools = line.chomp.split(/ (.*)\|/)
          number, platform = label.to_s.split("-", 2)
          data = { name: name, number: number, platform: platform || "ruby", dependencies: requirements(gems) }
          ruby = Gem::Requirement.new(requirements(tools).to_h.fetch("ruby", ">= 0").split(","))
          found = Gem::Resolver::APISpecification.new(self, data)
          found.define_singleton_method(:required_ruby_version) { ruby }
          found
        end

        #: (String?) -> Array[[String, String]]
        def requirements(list)
          list.to_s.split(",").map do |entry|
            name, _, versions = entry.partition(":")
            [name, versions.tr("&", ",")]
          end
        end
      end
    end
  end
end

Rubylab::Worker::Tools::CompactIndex.teach_old_rubygems

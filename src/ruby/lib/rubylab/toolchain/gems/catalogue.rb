# frozen_string_literal: true

require_relative "../../errors"

module Rubylab
  module Toolchain
    # What the user's gem sources offer.
    module Catalogue
      # From the oldest, with prereleases. This asks about the one gem, where `gem list` would fetch the whole index.
      #: (String) -> Array[Gem::Version]
      def self.releases(name)
        # Only here, since it would delay the start of every probe.
        require "rubygems/remote_fetcher"
        sources = Gem::Resolver.const_get(:BestSet).new
        sources.prerelease = true
        request = Gem::Resolver.const_get(:DependencyRequest).new(Gem::Dependency.new(name, ">= 0.a"), nil)
        found = sources.find_all(request)
        raise Error, "cannot list the releases of #{name}: #{sources.errors.first.wordy}" if sources.errors.any?

        found.map(&:version).uniq.sort
      rescue Gem::Exception => e
        raise Error, "cannot list the releases of #{name}: #{e.message}"
      end
    end
  end
end

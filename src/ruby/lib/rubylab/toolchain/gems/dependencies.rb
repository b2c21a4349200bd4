# frozen_string_literal: true

require "fileutils"
require_relative "../../processes/parallel"
require_relative "../cache"
require_relative "installed_gem"
require_relative "release"

module Rubylab
  module Toolchain
    # Has RubyGems choose one version of every gem that a variant's own gems need. It prefers what the user has
    # installed, and the rest goes into the cache, without the variant's build options.
    class Dependencies
      # @rbs @ruby: Ruby
      # @rbs @homes: GemHomes
      # @rbs @progress: Support::Progress
      # @rbs @disputed: Array[String]

      # Most of an install is waiting, so this may be more than there are cores.
      INSTALLS_AT_ONCE = 8

      # `disputed` are the gems on whose version the sides' locks disagree.
      #: (Ruby, GemHomes, Array[String], Support::Progress) -> void
      def initialize(ruby, homes, disputed, progress)
        @disputed = disputed
        @ruby = ruby
        @homes = homes
        @progress = progress
      end

      # `own` are the only versions of their names. `wishes` come from a checkout's Gemfile and its lock.
      #: (Hash[String, Array[String]], ?own: Array[InstalledGem], ?wishes: Worker::wishes?) -> Array[InstalledGem]
      def resolve(requirements, own: [], wishes: nil)
        outlines = own.map { |gem| gem.record.slice(:name, :version, :requirements) }
        request = { requirements:, own: outlines, hidden: @homes.lab_gems, locked: wishes&.fetch(:locked).to_h,
                    limits: wishes&.fetch(:limits).to_h, disputed: @disputed }
        Processes::Parallel.map(choices(request), INSTALLS_AT_ONCE) do |choice|
          record = choice[:installed]
          record ? InstalledGem.new(record) : install(choice[:name], choice[:version])
        end
      end

      # The variables under which a gem with these requirements can be compiled.
      #: (Hash[String, Array[String]]) -> env
      def build_env(requirements) = env_with(resolve(requirements))

      #: (Array[InstalledGem]) -> env
      def env_with(gems)
        gems = gems.reject(&:default?)
        homes = gems.map { |gem| File.dirname(gem.folder, 2) }.uniq
        @homes.env(homes).merge("RUBYLIB" => gems.flat_map(&:load_path).join(File::PATH_SEPARATOR))
      end

      private

      #: (String, String) -> InstalledGem
      def install(name, version) = Release.new(@ruby, name, version).install(@progress) { |needs| build_env(needs) }

      # An answer that needed the network is kept, so that later runs get the same versions, also offline.
      #: (json_object) -> Array[Worker::choice]
      def choices(request)
        inputs = [request.inspect, *@ruby.identity, *@homes.listing]
        folder = Cache.find("resolutions", "gems", inputs)
        kept = folder && Marshal.load(File.binread(File.join(folder, "versions"))) # rubocop:disable Security/MarshalLoad
        request = request.merge(chosen: kept.to_h)
        found = @ruby.tool("its gems' dependencies cannot be met", :resolve, request, env: @homes.env) #: Array[Worker::choice]
        remote = found.reject { |choice| choice[:installed] }
        keep(remote, inputs) if remote.any?
        found
      end

      #: (Array[Worker::choice], Array[String]) -> void
      def keep(choices, inputs)
        Cache.fetch("resolutions", "gems", inputs) do |folder|
          FileUtils.mkdir_p(folder)
          File.binwrite(File.join(folder, "versions"), Marshal.dump(choices.to_h { |choice| [choice[:name], choice] }))
        end
      end
    end
  end
end
